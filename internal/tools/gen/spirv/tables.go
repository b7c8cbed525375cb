package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/tools/gen/gofile"
)

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]+`)

// identifier turns a phrase of the grammar into an exported Go name.
func identifier(phrase string) string {
	var name strings.Builder
	for _, word := range notAlphanumeric.Split(phrase, -1) {
		if word != "" {
			name.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return name.String()
}

func (k *kind) constant() string {
	if k.set != nil {
		return "kind" + identifier(k.set.name) + k.Name
	}
	return "Kind" + k.Name
}

func (k *kind) hasParameters() bool {
	for _, e := range k.Enumerants {
		if len(e.Parameters) > 0 {
			return true
		}
	}
	return false
}

func (g *grammar) operandsLiteral(operands []operand, set *extSet) string {
	return gofile.Slice("OperandSpec", operands, func(op operand) string {
		var f gofile.Fields
		f.Add("Kind", g.kind(op.Kind, set).constant())
		f.Add("Name", strconv.Quote(strings.ReplaceAll(op.Name, "+\n", "")))
		f.Add("Quantifier", quantifiers[op.Quantifier])
		return f.String()
	})
}

func (a availability) addTo(fields *gofile.Fields) {
	version := func(text string) string {
		if major, minor, ok := strings.Cut(text, "."); ok {
			return "0x" + major + "0" + minor + "00"
		}
		return ""
	}
	var f gofile.Fields
	f.Add("Version", version(a.Version))
	f.Add("LastVersion", version(a.LastVersion))
	f.Add("Capabilities", gofile.Slice("Capability", a.Capabilities, func(name string) string { return "Capability" + name }))
	f.Add("Extensions", gofile.Strings(a.Extensions))
	f.Add("Provisional", strconv.FormatBool(a.Provisional))
	fields.Add("Aliases", gofile.Strings(a.Aliases))
	if len(f) > 0 {
		fields.Add("Availability", "Availability"+f.String())
	}
}

func (g *grammar) instructionLiteral(in *instruction, set *extSet) string {
	var f gofile.Fields
	f.Add("Name", strconv.Quote(in.Name))
	f.Add("Number", fmt.Sprint(in.Opcode))
	if set == nil {
		f.Add("Class", "Class"+identifier(in.Class))
	}
	f.Add("Operands", g.operandsLiteral(in.Operands, set))
	in.addTo(&f)
	return f.String()
}

func (g *grammar) writeOpcodes(f *gofile.File) {
	f.Line("// Magic is the first word of every module.\nconst Magic uint32 = %s\n", g.core.Magic)
	f.Line("// GrammarVersion names the tables: the core grammar's version and revision, then a digest of all inputs.")
	f.Line("const GrammarVersion = \"%d.%d.%d+%x\"\n", g.core.Major, g.core.Minor, g.core.Revision, g.digest[:4])
	f.Line("// The instruction classes.\nconst (")
	for _, c := range g.core.Classes {
		f.Line("Class%s Class = %q", identifier(c.Tag), c.Tag)
	}
	f.Line(")\n\n// The opcodes and their aliases.\nconst (")
	for _, in := range g.core.Instructions {
		for _, name := range append([]string{in.Name}, in.Aliases...) {
			f.Line("%s Opcode = %d", name, in.Opcode)
		}
	}
	f.Line(")\n\nvar opcodeSpecs = [...]*InstructionSpec{")
	for _, in := range g.core.Instructions {
		f.Line("%s: %s,", in.Name, g.instructionLiteral(in, nil))
	}
	f.Line("}")
}

func (g *grammar) writeEnums(f *gofile.File) {
	for _, k := range g.core.Kinds {
		if len(k.Enumerants) == 0 {
			continue
		}
		f.Line("// %[1]s is a value of %[2]s.\ntype %[1]s uint32\n", k.Name, k.constant())
		f.Line("func (v %s) String() string { return %s.Format(uint32(v)) }\n", k.Name, k.constant())
		f.Line("// The values of %s and their aliases.\nconst (", k.Name)
		for _, e := range k.Enumerants {
			for _, name := range append([]string{e.Name}, e.Aliases...) {
				f.Line("%[1]s%[2]s %[1]s = %[3]s", k.Name, name, k.valueLiteral(e))
			}
		}
		f.Line(")\n")
	}
}

func (k *kind) valueLiteral(e *enumerant) string {
	if k.Category == "BitEnum" {
		return fmt.Sprintf("%#x", uint32(e.Value))
	}
	return fmt.Sprint(e.Value)
}

func (g *grammar) writeKinds(f *gofile.File) {
	f.Line("// The operand kinds. Their numbers are not stable; their names are.\nconst (")
	f.Line("// KindUnknown is a word that the tables cannot interpret.\nKindUnknown Kind = iota")
	for _, k := range g.kinds() {
		f.Line("%s", k.constant())
	}
	f.Line(")\n\nvar kindSpecs = [...]KindSpec{")
	f.Line(`KindUnknown: {Name: "Unknown", Shape: ShapeLiteral},`)
	for _, k := range g.kinds() {
		var fields gofile.Fields
		fields.Add("Name", strconv.Quote(k.Name))
		fields.Add("Shape", shapes[k.Category])
		if k.set != nil {
			fields.Add("ExtSet", strconv.Quote(k.set.name))
		}
		fields.Add("Parts", gofile.Slice("Kind", k.Bases, func(base string) string { return g.kind(base, k.set).constant() }))
		fields.Add("hasParameters", strconv.FormatBool(k.hasParameters()))
		fields.Add("Enumerants", g.enumerantsLiteral(k))
		f.Line("%s: %s,", k.constant(), fields)
	}
	f.Line("}")
}

func (g *grammar) enumerantsLiteral(k *kind) string {
	if len(k.Enumerants) == 0 {
		return ""
	}
	var list gofile.File
	list.Line("[]EnumerantSpec{")
	for _, e := range k.Enumerants {
		var f gofile.Fields
		f.Add("Name", strconv.Quote(e.Name))
		f.Add("Value", k.valueLiteral(e))
		f.Add("Parameters", g.operandsLiteral(e.Parameters, k.set))
		e.addTo(&f)
		list.Line("%s,", f)
	}
	return list.String() + "}"
}

func (g *grammar) writeExtSets(f *gofile.File) {
	f.Line("var extSetSpecs = [...]ExtSetSpec{")
	for _, set := range g.sets {
		f.Line("{Name: %q, Instructions: []InstructionSpec{", set.name)
		for _, in := range set.Instructions {
			f.Line("%s,", g.instructionLiteral(in, set))
		}
		f.Line("}},")
	}
	f.Line("}")
}

func (g *grammar) writeGenerators(f *gofile.File) {
	f.Line("var generatorNames = [...]string{")
	for _, id := range g.generators {
		f.Line("%d: %q,", id.Value, strings.TrimSpace(id.Vendor+" "+id.Tool))
	}
	f.Line("}")
}
