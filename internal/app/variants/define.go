package variants

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Define is what one macro or keyword does to a family.
type Define struct {
	Name   string                `json:"name"`
	Values []maybe.Value[string] `json:"values"` // the lowest first; an unknown one stands for undefined
	// Matters is unknown if no two variants differ in this define alone.
	Matters maybe.Value[bool] `json:"matters"`
	// Compared counts the variants that have such a partner.
	Compared int `json:"compared"`
	// OnlyWith is what holds wherever it matters.
	OnlyWith []provenance.Setting `json:"only_with"`
	Costs    []Cost               `json:"costs"`
}

// comparison is the variants that differ in nothing but one define, by its value.
type comparison struct {
	others  provenance.Defines
	byValue map[maybe.Value[string]][]*Member
}

// circumstances is all that is known of how a variant was compiled.
type circumstances struct{ defines, entryPoints, root string }

func definesOf(members []Member) []Define {
	all := make([]provenance.Defines, len(members))
	for i, m := range members {
		all[i] = m.Defines
	}
	byRoot := repeatsAcrossRoots(members)
	defines, withCosts := []Define{}, !hasHiddenFactor(members, byRoot)
	for _, name := range provenance.DefineNames(all) {
		d := Define{Name: name, Values: valuesOf(name, all), OnlyWith: []provenance.Setting{}, Costs: []Cost{}}
		d.judge(comparisons(members, name, byRoot), withCosts)
		defines = append(defines, d)
	}
	return defines
}

// repeatsAcrossRoots reports whether roots hold the same variants, as a debug and a release folder do.
// Each is then compared within itself.
func repeatsAcrossRoots(members []Member) bool {
	roots := map[circumstances]string{}
	for _, m := range members {
		key := circumstances{defines: m.Defines.JSON(), entryPoints: m.entryPoints()}
		if root, seen := roots[key]; seen && root != m.Root {
			return true
		}
		roots[key] = m.Root
	}
	return false
}

// hasHiddenFactor reports whether something other than defines tells variants apart, as the passes of a Unity shader
// do. Any pair may then differ in that too, so no cost can be put down to a define.
func hasHiddenFactor(members []Member, byRoot bool) bool {
	hashes := map[circumstances]string{}
	for _, m := range members {
		key := circumstances{defines: m.Defines.JSON(), entryPoints: m.entryPoints()}
		if byRoot {
			key.root = m.Root
		}
		if hash, seen := hashes[key]; seen && hash != m.Hash {
			return true
		}
		hashes[key] = m.Hash
	}
	return false
}

func valuesOf(name string, all []provenance.Defines) []maybe.Value[string] {
	values := map[maybe.Value[string]]bool{}
	for _, defines := range all {
		values[defines.Setting(name).Value] = true
	}
	return slices.SortedFunc(maps.Keys(values), CompareValues)
}

// CompareValues orders the values of a define, lowest first.
func CompareValues(a, b maybe.Value[string]) int {
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.V, b.V))
}

// rank puts undefined first, then numbers by their size, and then words.
func rank(value maybe.Value[string]) float64 {
	if !value.Known {
		return math.Inf(-1)
	}
	if number, err := strconv.ParseFloat(value.V, 64); err == nil && !math.IsNaN(number) {
		return number
	}
	return math.Inf(1)
}

// comparisons leaves out the variants that have no partner.
func comparisons(members []Member, name string, byRoot bool) (list []*comparison) {
	found := map[circumstances]*comparison{}
	for i := range members {
		m := &members[i]
		others := maps.Clone(m.Defines)
		delete(others, name)
		key := circumstances{defines: others.JSON(), entryPoints: m.entryPoints()}
		if byRoot {
			key.root = m.Root
		}
		c := found[key]
		if c == nil {
			c = &comparison{others, map[maybe.Value[string]][]*Member{}}
			found[key], list = c, append(list, c)
		}
		value := m.Defines.Setting(name).Value
		c.byValue[value] = append(c.byValue[value], m)
	}
	return slices.DeleteFunc(list, func(c *comparison) bool { return len(c.byValue) < 2 })
}

// hashesOf has several where something other than defines, such as a flag, tells variants apart.
func hashesOf(members []*Member) (hashes []string) {
	for _, m := range members {
		hashes = append(hashes, m.Hash)
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

func (c *comparison) differs() bool {
	var previous []string
	for _, members := range c.byValue {
		hashes := hashesOf(members)
		if previous != nil && !slices.Equal(previous, hashes) {
			return true
		}
		previous = hashes
	}
	return false
}

func (d *Define) judge(list []*comparison, withCosts bool) {
	var all, some []provenance.Defines
	var differing []*comparison
	for _, c := range list {
		all = append(all, c.others)
		for _, members := range c.byValue {
			d.Compared += len(members)
		}
		if c.differs() {
			some, differing = append(some, c.others), append(differing, c)
		}
	}
	d.Matters = maybe.If(len(differing) > 0, len(list) > 0)
	d.OnlyWith = append(d.OnlyWith, provenance.Distinguishing(some, all)...)
	if !withCosts {
		return
	}
	for _, value := range d.Values[1:] {
		d.Costs = append(d.Costs, costsOf(differing, d.Values[0], value)...)
	}
}
