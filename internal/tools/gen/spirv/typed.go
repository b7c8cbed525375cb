package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spvdb/spvdb/internal/tools/gen/gofile"
)

// fieldForm is a Go type and the call on a fieldReader that produces it.
type fieldForm struct{ goType, read string }

var literalFields = map[string]fieldForm{
	"LiteralInteger":                {"uint32", "r.word()"},
	"LiteralFloat":                  {"Number", "r.number()"},
	"LiteralString":                 {"string", "r.text()"},
	"LiteralContextDependentNumber": {"Number", "r.number()"},
	"LiteralExtInstInteger":         {"uint32", "r.word()"},
	"LiteralSpecConstantOpInteger":  {"Opcode", "Opcode(r.word())"},
}

var pairFields = map[string]fieldForm{
	"PairLiteralIntegerIdRef": {"SwitchCase", "SwitchCase{r.number(), r.id()}"},
	"PairIdRefLiteralInteger": {"MemberRef", "MemberRef{r.id(), r.word()}"},
	"PairIdRefIdRef":          {"[2]ID", "[2]ID{r.id(), r.id()}"},
}

type field struct {
	name string
	fieldForm
}

func (g *grammar) writeTyped(f *gofile.File) {
	var dispatch gofile.File
	for _, in := range g.core.Instructions {
		name := "Inst" + strings.TrimPrefix(in.Name, "Op")
		f.Line("// %s is the typed form of %s.\ntype %[1]s struct {", name, in.Name)
		var reads gofile.Fields
		for _, field := range g.fields(in) {
			f.Line("%s %s", field.name, field.goType)
			reads.Add(field.name, field.read)
		}
		f.Line("}\n\n// Opcode returns %s.\nfunc (%s) Opcode() Opcode { return %[1]s }\n", in.Name, name)
		f.Line("func (%s) read(r fieldReader) %[1]s {\nreturn %[1]s%s\n}\n", name, reads)
		dispatch.Line("case %s:\nreturn %s{}.read(r)", in.Name, name)
	}
	f.Line("func (r fieldReader) typed(op Opcode) Typed {\nswitch op {\n%s}\nreturn nil\n}", dispatch.String())
}

func (g *grammar) fields(in *instruction) []field {
	var fields []field
	uses := map[string]int{"Opcode": 1}
	for _, op := range in.Operands {
		k := g.kind(op.Kind, nil)
		name := fieldName(op)
		if uses[name]++; uses[name] > 1 {
			name = fmt.Sprint(name, uses[name])
		}
		fields = append(fields, field{name, quantified(k, op.Quantifier)})
		if k.Name == "LiteralExtInstInteger" || k.Name == "LiteralSpecConstantOpInteger" {
			// The chosen instruction, not this grammar entry, says what the remaining operands are.
			return append(fields, field{"Arguments", fieldForm{"Operands", "r.arguments()"}})
		}
		if k.hasParameters() {
			fields = append(fields, field{name + "Arguments", fieldForm{"Operands", "r.arguments()"}})
		}
	}
	return fields
}

// quantified gives an absent id or mask its zero value, which no present one shares in meaning.
func quantified(k *kind, quantifier string) fieldForm {
	form := fieldForm{k.Name, k.Name + "(r.word())"}
	switch k.Category {
	case "Id":
		form = fieldForm{"ID", "r.id()"}
	case "Literal":
		form = literalFields[k.Name]
	case "Composite":
		form = pairFields[k.Name]
	}
	reader := fmt.Sprintf("(&r, func() %s { return %s })", form.goType, form.read)
	switch {
	case quantifier == "*":
		return fieldForm{"[]" + form.goType, "repeated" + reader}
	case quantifier == "?" && k.Category != "Id" && k.Category != "BitEnum":
		return fieldForm{"*" + form.goType, "optional" + reader}
	}
	return form
}

var listIndex = regexp.MustCompile(` \d`)

func fieldName(op operand) string {
	switch {
	case op.Kind == "LiteralSpecConstantOpInteger":
		return "Operation"
	case op.Name == "" || strings.HasPrefix(op.Name, "The "):
		return strings.TrimPrefix(strings.TrimPrefix(op.Kind, "Id"), "Literal")
	case strings.HasSuffix(op.Name, "..."):
		first, _, _ := strings.Cut(op.Name, ",")
		return identifier(listIndex.ReplaceAllString(first, "")) + "s"
	}
	return identifier(op.Name)
}
