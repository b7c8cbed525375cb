// Command bindings turns the parts of vk.xml that wanted.txt names into package vk.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/tools/gen/gofile"
)

func main() {
	source := flag.String("registry", "", "path of vk.xml")
	wanted := flag.String("wanted", "wanted.txt", "names of commands, structures and constants")
	out := flag.String("out", "vk_gen.go", "file to write")
	flag.Parse()
	if err := generate(*source, *wanted, *out); err != nil {
		log.Fatal(err)
	}
}

type generator struct {
	*registry
	*gofile.File
	structs []string // that something has named so far
	err     error    // the first
}

func generate(source, wanted, out string) error {
	r, err := load(source)
	if err != nil {
		return err
	}
	list, err := os.ReadFile(wanted)
	if err != nil {
		return err
	}
	named := func(pattern string) []string { return regexp.MustCompile(pattern).FindAllString(string(list), -1) }
	const credit = "Derived from vk.xml, Copyright The Khronos Group Inc., MIT licence."
	g := &generator{registry: r, File: gofile.New("vk", "internal/tools/gen/bindings", credit), structs: named(`\bVk\w+`)}
	g.Line("import (\n\"structs\"\n\"unsafe\"\n)\n")
	g.writeConstants(named(`\bVK_\w+`))
	g.writeCommands(named(`\bvk\w+`))
	for i := 0; i < len(g.structs); i++ { // writing one may name more
		g.writeStruct(g.structs[i])
	}
	g.writeFeatures()
	g.writeResults()
	if g.err != nil {
		return g.err
	}
	return g.Save(out)
}

func find[T any](g *generator, table map[string]T, name string) T {
	item, found := table[name]
	if !found {
		g.err = cmp.Or(g.err, fmt.Errorf("the registry has no %s", name))
	}
	return item
}

func exported(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func (g *generator) writeConstants(names []string) {
	g.Line("const (")
	for _, name := range names {
		words := strings.Split(strings.ToLower(name), "_")[1:]
		for i, word := range words {
			words[i] = exported(word)
			if word == "khr" || word == "ext" {
				words[i] = strings.ToUpper(word)
			}
		}
		g.Line("%s = %s", strings.Join(words, ""), find(g, g.values, name))
	}
	g.Line(")\n")
}

func (g *generator) writeCommands(names []string) {
	g.Line("// Commands has a field for each command, under its name without \"vk\".\ntype Commands struct {")
	for _, name := range names {
		c := find(g, g.commands, name)
		var parameters []string
		for _, p := range c.Parameters {
			parameters = append(parameters, p.Name+" "+g.declared(p))
		}
		g.Line("%s func(%s) %s", name[len("vk"):], strings.Join(parameters, ", "), g.declared(c.Proto))
	}
	g.Line("}\n")
}

func (g *generator) writeStruct(name string) {
	t := find(g, g.types, name)
	name = name[len("Vk"):]
	g.Line("type %s struct {\n_ structs.HostLayout", name)
	for _, member := range t.Members {
		g.Line("%s %s", exported(member.Name), g.declared(member))
	}
	g.Line("}\n")
	if len(t.Members) > 0 && t.Members[0].Value != "" {
		g.Line("// Typed returns a copy with its sType set.")
		g.Line("func (s %s) Typed() *%[1]s {\ns.SType = %s\nreturn &s\n}\n", name, find(g, g.values, t.Members[0].Value))
	}
}

var primitives = map[string]string{
	"void": "", "char": "byte", "float": "float32", "size_t": "uintptr", "int32_t": "int32",
	"uint8_t": "uint8", "uint32_t": "uint32", "uint64_t": "uint64", "VkResult": "Result",
	"VkAllocationCallbacks":                 "",       // always nil
	"VkPipelineExecutableStatisticValueKHR": "uint64", // a union of no more than 64 bits
}

var declarator = regexp.MustCompile(`^(\**)(?:\[(\d*)\])?$`)

func (g *generator) declared(d declaration) string {
	text := strings.NewReplacer("const", "", "struct", "").Replace(strings.Join(strings.Fields(d.Text), ""))
	parts := declarator.FindStringSubmatch(text)
	if parts == nil {
		g.err = cmp.Or(g.err, fmt.Errorf("%s: the declarator %q is not understood", d.Name, text))
		return ""
	}
	stars, length, base := parts[1], parts[2], g.goType(d.Type)
	if d.Length != "" {
		length = find(g, g.values, d.Length)
	}
	if base == "" && stars != "" {
		stars, base = stars[1:], "unsafe.Pointer"
	}
	if length != "" {
		return "[" + length + "]" + stars + base
	}
	return stars + base
}

func (g *generator) goType(name string) string {
	if primitive, is := primitives[name]; is {
		return primitive
	}
	if strings.HasPrefix(name, "PFN_") {
		return "uintptr"
	}
	switch t := find(g, g.types, name); {
	case t.Alias != "":
		return g.goType(t.Alias)
	case t.Category == "struct":
		if !slices.Contains(g.structs, name) {
			g.structs = append(g.structs, name)
		}
		return name[len("Vk"):]
	case t.Category == "handle":
		return "uintptr"
	case t.Category == "enum" && !strings.Contains(name, "FlagBits2"):
		return "uint32"
	case t.Category == "bitmask" || t.Category == "basetype":
		return g.goType(t.Base)
	}
	g.err = cmp.Or(g.err, fmt.Errorf("the type %s is not understood", name))
	return ""
}

func (g *generator) writeFeatures() {
	const head, core, header = "VkPhysicalDeviceFeatures2", "VkPhysicalDeviceFeatures", 2
	g.Line("// CoreFeatures is the structure that leads a chain of features.\nconst CoreFeatures = %q\n", core)
	g.Line("// FeatureStructs describes the structures of features, by name.\nvar FeatureStructs = map[string]FeatureStruct{")
	write := func(name, sType string, members []declaration) {
		var names []string
		for _, member := range members {
			if member.Type != "VkBool32" {
				return
			}
			names = append(names, member.Name)
		}
		g.Line("%q: {%s, %s},", name, sType, gofile.Strings(names))
	}
	write(core, g.values[g.types[head].Members[0].Value], g.types[core].Members)
	for _, name := range slices.Sorted(maps.Keys(g.types)) {
		t := g.types[name]
		if slices.Contains(strings.Split(t.Extends, ","), head) && g.values[t.Members[0].Value] != "" {
			write(name, g.values[t.Members[0].Value], t.Members[header:])
		}
	}
	g.Line("}\n")
}

func (g *generator) writeResults() {
	g.Line("// Result is a VkResult.\ntype Result int32\n\n// ResultNames has Vulkan's name for each.\nvar ResultNames = map[Result]string{")
	for _, value := range slices.Sorted(maps.Keys(g.results)) {
		g.Line("%s: %q,", value, g.results[value])
	}
	g.Line("}")
}
