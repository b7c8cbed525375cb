// Package spelling turns the names that people type into the ones that the database stores.
package spelling

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

func among(name string, candidates ...string) bool {
	return slices.ContainsFunc(candidates, func(candidate string) bool { return strings.EqualFold(candidate, name) })
}

// Capability takes a name or alias in any letter case, or the number of one newer than the tables.
func Capability(name string) (spv.Capability, error) {
	name = strings.TrimSpace(name)
	if spec := spv.KindCapability.Lookup(name); spec != nil {
		return spv.Capability(spec.Value), nil
	}
	if number, err := strconv.ParseUint(name, 10, 32); err == nil {
		return spv.Capability(number), nil
	}
	var names []string
	for _, spec := range spv.KindCapability.Spec().Enumerants {
		names = append(names, spec.Name)
	}
	return 0, fmt.Errorf("unknown capability %q%s", name, suggest.Hint(name, names))
}

// Extension takes the name of a SPIR-V extension that the grammar or Vulkan knows, in any letter case.
func Extension(name string) (string, error) {
	var known []string
	for op := range spv.Opcodes() {
		known = append(known, op.Spec().Extensions...)
	}
	for kind := range spv.Kinds() {
		for _, e := range kind.Spec().Enumerants {
			known = append(known, e.Extensions...)
		}
	}
	for _, e := range vulkan.AllEnables() {
		if strings.HasPrefix(e.Name, "SPV_") {
			known = append(known, e.Name)
		}
	}
	if i := slices.IndexFunc(known, func(candidate string) bool { return among(strings.TrimSpace(name), candidate) }); i >= 0 {
		return known[i], nil
	}
	return "", fmt.Errorf("unknown SPIR-V extension %q%s", name, suggest.Hint(name, known))
}

// Instruction takes an opcode, with or without "Op", or else an extended instruction.
func Instruction(name string) (string, error) {
	if _, err := strconv.ParseUint(name, 10, 32); err == nil {
		return name, nil
	}
	var names []string
	for op := range spv.Opcodes() {
		if all := append([]string{op.String()}, op.Spec().Aliases...); among(name, all...) || among("Op"+name, all...) {
			return op.String(), nil
		}
		names = append(names, op.String())
	}
	for set := range spv.ExtSets() {
		for _, in := range set.Instructions {
			if names = append(names, in.Name); among(name, in.Name) {
				return in.Name, nil
			}
		}
	}
	return "", fmt.Errorf("unknown instruction %q%s", name, suggest.Hint(name, names))
}

// StoredName returns the stored spelling of an alias, or "" when text is none or is also a stored name.
func StoredName(text string) (stored string) {
	isStored := false
	consider := func(name string, aliases []string) {
		if isStored = isStored || among(text, name); among(text, aliases...) {
			stored = name
		}
	}
	for op := range spv.Opcodes() {
		consider(op.String(), op.Spec().Aliases)
	}
	for kind := range spv.Kinds() {
		for _, e := range kind.Spec().Enumerants {
			consider(e.Name, e.Aliases)
		}
	}
	if isStored {
		return ""
	}
	return stored
}
