package diff

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	"github.com/spvdb/spvdb/internal/vulkan/spelling"
	spv "github.com/spvdb/spvdb/spvparse"
)

type demand struct{ kind, name string }

// demands is what a module, or a whole build, asks of a device.
type demands struct {
	version spv.Version
	asked   []demand // implied capabilities included
	// limits holds the hardest value asked of each limit that some device may not meet.
	limits map[*vulkan.Limit]int64
}

func (d *demands) ask(one demand) {
	if !slices.Contains(d.asked, one) {
		d.asked = append(d.asked, one)
	}
}

func (d *demands) add(list []needs.Need) {
	for _, n := range list {
		switch n.Kind {
		case needs.SpirvVersion:
			d.version = max(d.version, spv.Version(n.Value))
		case needs.Extension:
			d.ask(demand{"extension", n.Subject})
		case needs.Feature:
			d.ask(demand{"feature", vulkan.Key(n.Subject).String()})
		case needs.Limit:
			d.measure(n.Demand)
		case needs.Capability, needs.Undeclared:
			if slices.Contains(d.asked, demand{"capability", n.Subject}) {
				continue
			}
			capability, _ := spelling.Capability(n.Subject) // a stored name
			for _, c := range reflect.Implied([]spv.Capability{capability}) {
				d.ask(demand{"capability", c.String()})
			}
		}
	}
}

func (d *demands) measure(n needs.Demand) {
	if n.FitsFloor(0) {
		return
	}
	if d.limits == nil {
		d.limits = map[*vulkan.Limit]int64{}
	}
	if l := n.Limit(); !d.covers(l, n.Worst()) {
		d.limits[l] = n.Worst()
	}
}

func (d *demands) covers(l *vulkan.Limit, value int64) bool {
	hardest, asked := d.limits[l]
	return asked && !l.Harder(value, hardest)
}

// beyond lists what d asks for and other does not.
func (d *demands) beyond(other *demands) (extra []demand) {
	if d.version > other.version {
		extra = append(extra, demand{"spirv-version", d.version.String()})
	}
	for _, one := range d.asked {
		if !slices.Contains(other.asked, one) {
			extra = append(extra, one)
		}
	}
	for l, value := range d.limits {
		one := demand{limitKind, l.Key.String()}
		if !other.covers(l, value) && !slices.Contains(extra, one) {
			extra = append(extra, one)
		}
	}
	return extra
}

const limitKind = "limit"

// readDemands returns the demands of some modules and, if wanted, of the whole build.
func (b *build) readDemands(moduleIDs []int64, wantsWhole bool) (byModule map[int64]*demands, whole *demands, err error) {
	byModule, whole = map[int64]*demands{}, &demands{}
	for _, id := range moduleIDs {
		byModule[id] = &demands{}
	}
	if wantsWhole {
		moduleIDs = b.moduleIDs()
	}
	list, err := json.Marshal(moduleIDs)
	if err != nil {
		return nil, nil, err
	}
	var id int64
	var stored sql.RawBytes
	var decoder needs.Decoder
	const query = `SELECT module_id, needs FROM main._needs WHERE module_id IN (SELECT value FROM json_each(?))`
	return byModule, whole, b.Each(query, func(rows *sql.Rows) error {
		if err := rows.Scan(&id, &stored); err != nil {
			return err
		}
		list, err := decoder.Decode(stored)
		whole.add(list)
		if byModule[id] != nil {
			byModule[id].add(list)
		}
		return err
	}, string(list))
}

// compareRequirements holds a changed file against itself, and an added or removed one against
// the whole of the other build.
func (d *Diff) compareRequirements(b *builds, differing []pair) error {
	var modules [2]map[int64]*demands
	var wholes [2]*demands
	err := inBoth(func(side int) (err error) {
		held := slices.DeleteFunc(slices.Clone(differing), func(p pair) bool { return p.files[side] == nil })
		modules[side], wholes[side], err = b[side].readDemands(modulesOf(held, side), len(held) < len(differing))
		return err
	})
	if err != nil {
		return err
	}
	only := func(side int) []Requirement {
		paths, other := map[demand][]string{}, 1-side
		for _, p := range differing {
			f := p.files[side]
			if f == nil {
				continue
			}
			against := wholes[other]
			if f.twin != nil {
				against = modules[other][f.twin.module]
			}
			for _, one := range modules[side][f.module].beyond(against) {
				paths[one] = append(paths[one], p.name)
			}
		}
		return requirementsOf(paths)
	}
	d.Lost, d.Gained = only(oldSide), only(newSide)
	return nil
}

// requirementsOf puts the commonest first.
func requirementsOf(paths map[demand][]string) []Requirement {
	list := []Requirement{}
	for one := range paths {
		list = append(list, Requirement{one.kind, one.name, paths[one]})
	}
	slices.SortFunc(list, func(a, b Requirement) int {
		return cmp.Or(cmp.Compare(len(b.Paths), len(a.Paths)), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return list
}
