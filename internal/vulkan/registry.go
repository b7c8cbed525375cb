package vulkan

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Enable is one way in which a device can allow a SPIR-V capability or extension.
type Enable struct {
	Name     string // of the capability or SPIR-V extension
	Provider Key    // a version or extension that suffices; else the member below
	Struct   string
	Member   string
	Flag     string   // that the member must hold; empty for a Boolean
	Requires []string // versions and extensions, of which the device must also have one
}

// Key returns the fact that the enable turns on.
func (e Enable) Key() Key {
	switch {
	case e.Provider != "":
		return e.Provider
	case e.Flag != "":
		return memberKey(e.Struct, e.Member).WithFlag(e.Flag)
	}
	return memberKey(e.Struct, e.Member)
}

// AllEnables returns the registry's table of what allows each capability and SPIR-V extension.
func AllEnables() []Enable { return enables }

// Enables returns the ways to allow a capability or SPIR-V extension. With none, Vulkan forbids it.
func Enables(name string) (ways []Enable) {
	for _, e := range enables {
		if e.Name == name {
			ways = append(ways, e)
		}
	}
	return ways
}

type deviceStruct struct {
	name      string
	providers []string // versions, then extensions
	members   []string
}

var structsByMember = sync.OnceValue(func() map[Key][]*deviceStruct {
	holders := map[Key][]*deviceStruct{}
	for i, s := range deviceStructs {
		for _, member := range s.members {
			key := memberKey(s.name, member)
			holders[key] = append(holders[key], &deviceStructs[i])
		}
	}
	return holders
})

type extension struct {
	name       string
	instance   bool
	depends    string
	promotedTo Key
}

var extensionsByName = sync.OnceValue(func() map[Key]extension {
	byName := map[Key]extension{}
	for _, e := range extensions {
		byName[Key(e.name)] = e
	}
	return byName
})

// coreAt reports whether k is a version, or an extension promoted to one, that api has reached.
func (k Key) coreAt(api Version) bool {
	if k.IsExtension() {
		k = extensionsByName()[k].promotedTo
	}
	v, ok := k.Version()
	return ok && v <= api
}

// mandatoryFeature is one that a provider guarantees, when depends holds too.
type mandatoryFeature struct {
	provider           Key
	depends            string
	structName, member string
}

// solveDepends evaluates a registry expression, in which "," is or, "+" is and, and both bind
// equally from left to right. solve says what it takes to make one name true; of two
// alternatives, the one that more devices have wins.
func solveDepends(expression string, solve func(Key) ([]Key, bool)) ([]Key, bool) {
	if expression == "" {
		return nil, true
	}
	depth := 0
	for i := len(expression) - 1; i >= 0; i-- {
		switch c := expression[i]; {
		case c == ')':
			depth++
		case c == '(':
			depth--
		case depth == 0 && (c == ',' || c == '+'):
			left, leftOK := solveDepends(expression[:i], solve)
			right, rightOK := solveDepends(expression[i+1:], solve)
			if c == '+' {
				return slices.Concat(left, right), leftOK && rightOK
			}
			if leftOK && (!rightOK || !isRarer(left, right)) {
				return left, true
			}
			return right, rightOK
		}
	}
	if inner, ok := strings.CutPrefix(expression, "("); ok {
		return solveDepends(strings.TrimSuffix(inner, ")"), solve)
	}
	if structName, member, ok := strings.Cut(expression, "::"); ok {
		return solve(memberKey(structName, member))
	}
	return solve(Key(expression))
}

// isRarer reports whether a has more extensions than b that no version has taken in, or else more in all.
func isRarer(a, b []Key) bool {
	unpromoted := func(keys []Key) (count int) {
		for _, key := range keys {
			if !key.coreAt(Latest) {
				count++
			}
		}
		return count
	}
	return cmp.Or(cmp.Compare(unpromoted(a), unpromoted(b)), cmp.Compare(len(a), len(b))) > 0
}

// ExtensionsFor returns the device extensions to enable under api so as to have one of providers,
// with all that they depend on. It fails when api is too old for every one of them.
func ExtensionsFor(api Version, providers ...string) ([]Key, bool) {
	return solveDepends(strings.Join(providers, ","), func(k Key) ([]Key, bool) {
		if k.coreAt(api) {
			return nil, true
		}
		return ExtensionWithDependencies(api, k)
	})
}

// ExtensionWithDependencies returns an extension and those it depends on under api.
func ExtensionWithDependencies(api Version, name Key) ([]Key, bool) {
	e, known := extensionsByName()[name]
	if !known || e.instance {
		return nil, known
	}
	needed, ok := ExtensionsFor(api, e.depends)
	return append(needed, name), ok
}

// Place is where a member is found at device creation.
type Place struct {
	Struct, Member string
	Extensions     []Key // to enable for the struct to exist
}

// IsFeature reports whether the member is asked for, rather than only read.
func (p Place) IsFeature() bool { return strings.Contains(p.Struct, "Features") }

// Locate finds the struct that holds k under api. From 1.2 on it prefers the Vulkan1x structs,
// because a device may not be created with both one of them and a struct that it replaces.
func Locate(api Version, k Key) (place Place, found bool) {
	for _, s := range structsByMember()[k.member()] {
		needed, ok := ExtensionsFor(api, s.providers...)
		if ok && (!found || strings.HasPrefix(s.name, structPrefix+"Vulkan1")) {
			i := slices.IndexFunc(s.members, func(m string) bool { return memberKey(s.name, m) == k.member() })
			place, found = Place{s.name, s.members[i], needed}, true
		}
	}
	return place, found
}
