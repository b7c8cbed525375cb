package diff

import (
	"cmp"
	"database/sql"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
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

// readDemands returns the demands of the wanted modules, and of the whole build.
func readDemands(db corpus.Corpus, wanted map[int64]*demands) (*demands, error) {
	build := &demands{}
	var id int64
	var stored sql.RawBytes
	var decoder needs.Decoder
	return build, db.Each(`SELECT module_id, needs FROM _needs`, func(rows *sql.Rows) error {
		if err := rows.Scan(&id, &stored); err != nil {
			return err
		}
		list, err := decoder.Decode(stored)
		build.add(list)
		if wanted[id] != nil {
			wanted[id].add(list)
		}
		return err
	})
}

// compareRequirements holds a changed file against itself, and an added or removed one against
// the whole of the other build.
func (d *Diff) compareRequirements(before, after corpus.Corpus, keyed builds) error {
	alone := [2][]string{d.Removed, d.Added}
	var modules [2]map[int64]*demands
	var wholes [2]*demands
	err := inBoth(before, after, func(i int, db corpus.Corpus) (err error) {
		modules[i] = map[int64]*demands{}
		for _, path := range slices.Concat(d.Changed, alone[i]) {
			modules[i][keyed[i][path].module] = &demands{}
		}
		wholes[i], err = readDemands(db, modules[i])
		return err
	})
	if err != nil {
		return err
	}
	only := func(side int) []Requirement {
		paths, other := map[demand][]string{}, 1-side
		for _, path := range slices.Sorted(slices.Values(slices.Concat(d.Changed, alone[side]))) {
			against := wholes[other]
			if twin := keyed[other][path]; twin != nil {
				against = modules[other][twin.module]
			}
			for _, one := range modules[side][keyed[side][path].module].beyond(against) {
				paths[one] = append(paths[one], path)
			}
		}
		list := []Requirement{}
		for one := range paths {
			list = append(list, Requirement{one.kind, one.name, paths[one]})
		}
		slices.SortFunc(list, func(a, b Requirement) int {
			return cmp.Or(cmp.Compare(len(b.Paths), len(a.Paths)), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
		})
		return list
	}
	d.Lost, d.Gained = only(0), only(1)
	return nil
}
