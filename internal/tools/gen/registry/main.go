// Command registry turns vk.xml into the tables of package vulkan.
package main

import (
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/tools/gen/gofile"
)

// apis is an "api" or "supported" attribute. Vulkan SC shares the file, and its nodes must not count.
type apis string

func (a apis) vulkan() bool {
	return a == "" || slices.Contains(strings.Split(string(a), ","), "vulkan")
}

type named struct {
	Name   string `xml:"name,attr"`
	Alias  string `xml:"alias,attr"`
	Struct string `xml:"struct,attr"`
	API    apis   `xml:"api,attr"`
}

// provider is a core version or an extension.
type provider struct {
	named
	Number     string `xml:"number,attr"`
	Supported  apis   `xml:"supported,attr"`
	Type       string `xml:"type,attr"`
	Depends    string `xml:"depends,attr"`
	PromotedTo string `xml:"promotedto,attr"`
	Requires   []struct {
		API      apis        `xml:"api,attr"`
		Depends  string      `xml:"depends,attr"`
		Types    []named     `xml:"type"`
		Enums    []enumerant `xml:"enum"`
		Features []named     `xml:"feature"`
	} `xml:"require"`
}

type spirvItem struct {
	Name    string `xml:"name,attr"`
	Enables []struct {
		Version   string     `xml:"version,attr"`
		Extension string     `xml:"extension,attr"`
		Struct    string     `xml:"struct,attr"`
		Feature   string     `xml:"feature,attr"`
		Property  string     `xml:"property,attr"`
		Member    string     `xml:"member,attr"`
		Value     string     `xml:"value,attr"`
		Requires  string     `xml:"requires,attr"`
		Alias     string     `xml:"alias,attr"` // only a label
		Other     []xml.Attr `xml:",any,attr"`
	} `xml:"enable"`
}

type registry struct {
	Types []struct {
		named
		Define      string   `xml:"name"`
		Text        string   `xml:",chardata"`
		Members     []string `xml:"member>name"`
		MemberTypes []string `xml:"member>type"`
	} `xml:"types>type"`
	Enums           []enumGroup `xml:"enums"`
	Versions        []provider  `xml:"feature"`
	Extensions      []provider  `xml:"extensions>extension"`
	SpirvExtensions []spirvItem `xml:"spirvextensions>spirvextension"`
	Capabilities    []spirvItem `xml:"spirvcapabilities>spirvcapability"`
}

func main() {
	source := flag.String("registry", "", "path of vk.xml")
	out := flag.String("out", "registry_gen.go", "file to write")
	flag.Parse()
	if err := generate(*source, *out); err != nil {
		log.Fatal(err)
	}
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
	notVulkan := func(p provider) bool { return !p.API.vulkan() || !p.Supported.vulkan() }
	r.Versions, r.Extensions = slices.DeleteFunc(r.Versions, notVulkan), slices.DeleteFunc(r.Extensions, notVulkan)
	for i := range r.Versions { // the base, compute and graphics slices all belong to their version
		r.Versions[i].Name = "VK_VERSION_" + strings.ReplaceAll(r.Versions[i].Number, ".", "_")
	}
	f := gofile.New("vulkan", "internal/tools/gen/registry", "Derived from vk.xml, Copyright The Khronos Group Inc., MIT licence.")
	if err := errors.Join(r.writeVersions(f), r.writeEnables(f)); err != nil {
		return err
	}
	r.writeAliases(f)
	r.writeStructs(f)
	r.writeExtensions(f)
	r.writeMandatory(f)
	if err := r.writeFlags(f); err != nil {
		return err
	}
	return f.Save(out)
}
