package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// keepReleasedSpellings makes each name in the file stay canonical even when Khronos demotes it
// to an alias, because saved queries compare against it. New names are added to the file.
func (g *grammar) keepReleasedSpellings(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	released := map[string]string{}
	for line := range strings.Lines(string(data)) {
		key, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		released[key] = name
	}
	var updated strings.Builder
	keep := func(kind string, value uint32, name *string, aliases *[]string) {
		key := fmt.Sprintf("%s %d", kind, value)
		if old := released[key]; old != "" && old != *name {
			*aliases = append(slices.DeleteFunc(*aliases, func(a string) bool { return a == old }), *name)
			*name = old
		}
		delete(released, key)
		fmt.Fprintf(&updated, "%s\t%s\n", key, *name)
	}
	for _, in := range g.core.Instructions {
		keep("Opcode", in.Opcode, &in.Name, &in.Aliases)
	}
	for _, k := range g.core.Kinds {
		for _, e := range k.Enumerants {
			keep(k.Name, uint32(e.Value), &e.Name, &e.Aliases)
		}
	}
	for key, name := range released {
		return fmt.Errorf("%s (%s) was released but is not in this grammar", name, key)
	}
	return os.WriteFile(path, []byte(updated.String()), 0o644)
}
