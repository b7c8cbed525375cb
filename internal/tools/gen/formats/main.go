// Command formats turns the formats of vk.xml that can describe a vertex into a table of package vulkan.
package main

import (
	"encoding/xml"
	"flag"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/tools/gen/gofile"
)

type enum struct {
	Name      string `xml:"name,attr"`
	Value     string `xml:"value,attr"`
	Offset    *int   `xml:"offset,attr"`
	Extension int    `xml:"extnumber,attr"`
}

type format struct {
	Name       string `xml:"name,attr"`
	Bytes      int    `xml:"blockSize,attr"`
	Texels     int    `xml:"texelsPerBlock,attr"`
	Chroma     string `xml:"chroma,attr"`
	Components []struct {
		Bits    string `xml:"bits,attr"`
		Numeric string `xml:"numericFormat,attr"`
	} `xml:"component"`
}

type registry struct {
	Enums      []enum `xml:"enums>enum"`
	Promoted   []enum `xml:"feature>require>enum"`
	Extensions []struct {
		Number int    `xml:"number,attr"`
		Enums  []enum `xml:"require>enum"`
	} `xml:"extensions>extension"`
	Formats []format `xml:"formats>format"`
}

func main() {
	source := flag.String("registry", "", "path of vk.xml")
	out := flag.String("out", "formats_gen.go", "file to write")
	flag.Parse()
	if err := generate(*source, *out); err != nil {
		log.Fatal(err)
	}
}

// values returns the number of each enumerant that has one.
func (r *registry) values() map[string]int {
	const extensionBase, perExtension = 1_000_000_000, 1000
	values := map[string]int{}
	add := func(list []enum, extension int) {
		for _, e := range list {
			if e.Extension == 0 {
				e.Extension = extension
			}
			if e.Offset != nil {
				values[e.Name] = extensionBase + (e.Extension-1)*perExtension + *e.Offset
			} else if value, err := strconv.Atoi(e.Value); err == nil {
				values[e.Name] = value
			}
		}
	}
	add(r.Enums, 0)
	add(r.Promoted, 0)
	for _, extension := range r.Extensions {
		add(extension.Enums, extension.Number)
	}
	return values
}

func generate(source, out string) error {
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	var r registry
	if err := xml.Unmarshal(data, &r); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	values := r.values()
	f := gofile.New("vulkan", "internal/tools/gen/formats",
		"Derived from vk.xml, Copyright The Khronos Group Inc., MIT licence.")
	f.Line("var formats = map[Format]FormatSpec{")
	for _, format := range r.Formats {
		if format.Texels != 1 || format.Chroma != "" {
			continue
		}
		value, numbered := values[format.Name]
		if !numbered {
			return fmt.Errorf("%s: %s has no number", source, format.Name)
		}
		first := format.Components[0]
		f.Line("%d: {%q, %q, %d, %d, %t},", value, strings.TrimPrefix(format.Name, "VK_FORMAT_"),
			first.Numeric, len(format.Components), format.Bytes, first.Bits == "64")
	}
	f.Line("}")
	return f.Save(out)
}
