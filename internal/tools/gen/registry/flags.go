package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/tools/gen/gofile"
)

// enumerant is a value of an enum, or a bit of a mask.
type enumerant struct {
	named
	Value   string `xml:"value,attr"`
	Bit     string `xml:"bitpos,attr"`
	Extends string `xml:"extends,attr"`
}

type enumGroup struct {
	Name   string      `xml:"name,attr"`
	Values []enumerant `xml:"enum"`
}

// shaderEnumerants returns the shader flags, each with the type that it belongs to in Extends.
func (r *registry) shaderEnumerants() (all []enumerant) {
	for _, group := range r.Enums {
		for _, e := range group.Values {
			e.Extends = group.Name
			all = append(all, e)
		}
	}
	for _, p := range r.providers() {
		for _, block := range p.Requires {
			all = append(all, block.Enums...)
		}
	}
	return slices.DeleteFunc(all, func(e enumerant) bool { return !shaderFlag.MatchString(e.Name) })
}

// writeFlags writes what it takes to read a member that is given as a number.
func (r *registry) writeFlags(f *gofile.File) error {
	types, err := r.flagTypes()
	if err != nil {
		return err
	}
	f.Line("\nvar flagTypes = map[string][]flagValue{")
	for _, name := range slices.Sorted(maps.Keys(types)) {
		f.Line("%q: {\n%s},", name, strings.Join(types[name], ""))
	}
	f.Line("}\n")

	members := map[string]string{}
	for _, t := range r.Types {
		for i, member := range t.Members {
			if describesDevice.MatchString(t.Name) && types[t.MemberTypes[i]] != nil {
				members[member] = t.MemberTypes[i]
			}
		}
	}
	f.Line("// flagMembers gives the type of each member that holds shader flags.\nvar flagMembers = map[string]string{")
	for _, member := range slices.Sorted(maps.Keys(members)) {
		f.Line("%q: %q,", member, members[member])
	}
	f.Line("}")
	return nil
}

// flagTypes returns the table rows of each type, by the name that a struct's member gives the type.
func (r *registry) flagTypes() (map[string][]string, error) {
	types := map[string][]string{}
	for _, e := range r.shaderEnumerants() {
		typeName := strings.Replace(e.Extends, "FlagBits", "Flags", 1)
		isMask := typeName != e.Extends
		number := e.Value
		if isMask {
			number = e.Bit // empty for a union of bits, such as ALL_GRAPHICS
		}
		if number == "" {
			continue
		}
		value, err := strconv.Atoi(number)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.Name, err)
		}
		if isMask {
			value = 1 << value
		}
		row := fmt.Sprintf("{%q, %d, %t},\n", e.Name, value, isMask)
		if !slices.Contains(types[typeName], row) {
			types[typeName] = append(types[typeName], row)
		}
	}
	return types, nil
}
