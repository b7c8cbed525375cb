package main

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
)

var (
	shapes      = map[string]string{"Id": "ShapeID", "Literal": "ShapeLiteral", "ValueEnum": "ShapeEnum", "BitEnum": "ShapeMask", "Composite": "ShapePair"}
	quantifiers = map[string]string{"": "", "?": "Optional", "*": "Repeated"}
	versionForm = regexp.MustCompile(`^(|None|\d\.\d)$`)
)

// check asserts what the decoder assumes of the grammar.
func (g *grammar) check() error {
	problems := g.checkInstructions(g.core.Instructions, nil)
	for _, set := range g.sets {
		problems = append(problems, g.checkInstructions(set.Instructions, set)...)
	}
	for _, k := range g.kinds() {
		problems = append(problems, g.checkKind(k)...)
	}
	if len(g.kinds()) >= math.MaxUint16 {
		problems = append(problems, errors.New("too many operand kinds for type Kind"))
	}
	return errors.Join(problems...)
}

func (g *grammar) checkInstructions(list []*instruction, set *extSet) (problems []error) {
	for i, in := range list {
		if i > 0 && list[i-1].Opcode == in.Opcode {
			problems = append(problems, fmt.Errorf("%s: opcode %d is listed twice", in.Name, in.Opcode))
		}
		if set == nil && !slices.ContainsFunc(g.core.Classes, func(c class) bool { return c.Tag == in.Class }) {
			problems = append(problems, fmt.Errorf("%s: unknown class %q", in.Name, in.Class))
		}
		problems = append(problems, g.checkOperands(in.Name, in.Operands, set), g.checkAvailability(in.Name, in.availability))
	}
	return problems
}

func (g *grammar) checkKind(k *kind) (problems []error) {
	switch {
	case shapes[k.Category] == "":
		return []error{fmt.Errorf("%s: unknown category %q", k.Name, k.Category)}
	case k.Category == "Literal" && literalFields[k.Name] == fieldForm{}:
		return []error{fmt.Errorf("%s: the decoder does not know this literal's width", k.Name)}
	case k.Category == "Composite" && pairFields[k.Name] == fieldForm{}:
		return []error{fmt.Errorf("%s: no typed form for this pair", k.Name)}
	}
	for i, e := range k.Enumerants {
		name := k.Name + "." + e.Name
		if i > 0 && k.Enumerants[i-1].Value == e.Value {
			problems = append(problems, fmt.Errorf("%s: value %d is listed twice", name, e.Value))
		}
		if k.Category == "BitEnum" && bits.OnesCount32(uint32(e.Value)) > 1 && len(e.Parameters) > 0 {
			problems = append(problems, fmt.Errorf("%s: a mask value of several bits has parameters", name))
		}
		problems = append(problems, g.checkOperands(name, e.Parameters, k.set), g.checkAvailability(name, e.availability))
	}
	return problems
}

func (g *grammar) checkOperands(owner string, operands []operand, set *extSet) error {
	previous := ""
	for _, op := range operands {
		if _, ok := quantifiers[op.Quantifier]; !ok {
			return fmt.Errorf("%s: unknown quantifier %q", owner, op.Quantifier)
		}
		if g.kind(op.Kind, set) == nil {
			return fmt.Errorf("%s: unknown operand kind %q", owner, op.Kind)
		}
		if previous == "*" || previous == "?" && op.Quantifier == "" {
			return fmt.Errorf("%s: an operand follows an optional or repeated one", owner)
		}
		previous = op.Quantifier
	}
	return nil
}

func (g *grammar) checkAvailability(owner string, a availability) error {
	if !versionForm.MatchString(a.Version) || !versionForm.MatchString(a.LastVersion) {
		return fmt.Errorf("%s: unreadable version %q to %q", owner, a.Version, a.LastVersion)
	}
	for _, name := range a.Capabilities {
		named := func(e *enumerant) bool { return e.Name == name || slices.Contains(e.Aliases, name) }
		if !slices.ContainsFunc(g.kind("Capability", nil).Enumerants, named) {
			return fmt.Errorf("%s: unknown capability %q", owner, name)
		}
	}
	return nil
}
