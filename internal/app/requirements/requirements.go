// Package requirements works out the least that a corpus asks of a device.
package requirements

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/verdict"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Requirement is one thing to ask for, or check, at device creation.
type Requirement struct {
	Name      string   `json:"name"`
	Struct    string   `json:"struct,omitempty"`
	Value     *int64   `json:"value,omitempty"` // of a limit
	Shaders   int      `json:"shaders"`
	Pipelines int      `json:"pipelines,omitempty"` // recorded ones, beyond what their shaders need in any pipeline
	Because   []string `json:"because,omitempty"`

	key   vulkan.Key
	place vulkan.Place
	limit *vulkan.Limit
}

// Requirements is what every shader and recorded pipeline of a corpus can run with.
type Requirements struct {
	VulkanVersion    string         `json:"vulkan_version"`
	VersionShaders   int            `json:"vulkan_version_shaders"` // that no lower version would do for
	Files            int            `json:"files"`
	VersionPipelines int            `json:"vulkan_version_pipelines,omitempty"`
	Pipelines        int            `json:"pipelines,omitempty"`
	Extensions       []*Requirement `json:"extensions"`
	Features         []*Requirement `json:"features"` // and the properties that go with them
	Limits           []*Requirement `json:"limits"`   // above what the version guarantees
	// Impossible lists what no Vulkan device offers, and the files that could not be read.
	Impossible []*Requirement `json:"impossible"`

	api vulkan.Version
}

// Of works out the requirements.
func Of(ctx context.Context, db corpus.Corpus, inspector *check.Inspector) (*Requirements, error) {
	s := solver{ways: map[wayKey]way{}, shapes: map[string]*shape{}, specialized: map[provenance.File]bool{}}
	collect := func() error {
		if err := check.EachPipeline(ctx, db, s.collectPipeline); err != nil {
			return err
		}
		return inspector.EachFile(ctx, db, s.collect)
	}
	if err := db.Guarded(ctx, collect); err != nil {
		return nil, err
	}
	if s.incomplete > 0 {
		db.Notify("a module, layout or library is missing from " + render.Count(s.incomplete, "pipeline") +
			", and what rests on it is left out; spvdb audit names it")
	}
	return s.solve(), nil
}

// shape is the needs that some files and pipelines share, without what does not bear on the device.
type shape struct {
	needs     []needs.Need
	files     int
	pipelines int
}

type solver struct {
	shapes  map[string]*shape
	ways    map[wayKey]way
	decoder needs.Decoder

	specialized map[provenance.File]bool // by some pipeline
	incomplete  int                      // pipelines with a missing reference
}

var unreflected = needs.Need{Demand: needs.Demand{Kind: needs.Unreflected}}

func (s *solver) collect(f provenance.File, m check.Module) {
	list, err := s.decoder.Decode(m.Needs)
	if err != nil || m.Failure != "" {
		list = []needs.Need{unreflected}
	}
	if s.specialized[f] {
		list = verdict.WithoutDefaults(list)
	}
	s.shapeOf(list).files++
}

// shapeOf spoils the list.
func (s *solver) shapeOf(list []needs.Need) *shape {
	list = slices.DeleteFunc(list, func(n needs.Need) bool {
		return n.Kind == needs.Unchecked || n.FitsFloor(0) && n.Limit().Gate == ""
	})
	for i := range list {
		list[i] = needs.Need{Demand: list[i].Demand}
	}
	key := string(needs.Encode(list))
	if s.shapes[key] == nil {
		s.shapes[key] = &shape{needs: slices.Clone(list)}
	}
	return s.shapes[key]
}

// lowest returns the lowest version at which a shape can have all that any version offers it.
func (s *solver) lowest(sh *shape) (api vulkan.Version) {
	for _, n := range sh.needs {
		for s.way(vulkan.Latest, n, sh).possible && !s.way(api, n, sh).possible {
			api++
		}
	}
	return api
}

func (s *solver) solve() *Requirements {
	r := &Requirements{Extensions: []*Requirement{}, Features: []*Requirement{}, Limits: []*Requirement{}, Impossible: []*Requirement{}}
	var api vulkan.Version
	for _, sh := range s.shapes {
		api = max(api, s.lowest(sh))
	}
	found := map[vulkan.Key]*Requirement{}
	for _, key := range slices.Sorted(maps.Keys(s.shapes)) {
		sh := s.shapes[key]
		r.Files += sh.files
		r.Pipelines += sh.pipelines
		if s.lowest(sh) == api {
			r.VersionShaders += sh.files
			r.VersionPipelines += sh.pipelines
		}
		counted := map[vulkan.Key]bool{}
		for _, n := range sh.needs {
			for _, asked := range s.ask(api, n, sh) {
				q := found[asked.key]
				if q == nil {
					q, found[asked.key] = asked, asked
					r.file(q)
				}
				q.merge(asked)
				if !counted[q.key] {
					counted[q.key] = true
					q.Shaders += sh.files
					q.Pipelines += sh.pipelines
				}
			}
		}
	}
	r.api, r.VulkanVersion = api, api.String()
	for _, list := range [][]*Requirement{r.Extensions, r.Features, r.Limits, r.Impossible} {
		slices.SortFunc(list, func(a, b *Requirement) int {
			return cmp.Or(cmp.Compare(b.Shaders, a.Shaders), cmp.Compare(a.key, b.key))
		})
	}
	return r
}

func (r *Requirements) file(q *Requirement) {
	list := &r.Features
	switch {
	case q.limit != nil:
		list = &r.Limits
	case q.key.IsExtension():
		list = &r.Extensions
	case q.Struct == "":
		list = &r.Impossible
	}
	*list = append(*list, q)
}

func (q *Requirement) merge(other *Requirement) {
	if q.limit != nil && q.limit.Exceeds(*other.Value, *q.Value) {
		q.Value = other.Value
	}
	q.Because = slices.Compact(slices.Sorted(slices.Values(slices.Concat(q.Because, other.Because))))
}

func impossible(name string) []*Requirement {
	return []*Requirement{{Name: name, key: vulkan.Key("!" + name)}}
}

// ask returns what one need adds to the requirements under api.
func (s *solver) ask(api vulkan.Version, n needs.Need, sh *shape) (asked []*Requirement) {
	var because []string
	name := n.Subject
	switch n.Kind {
	case needs.SpirvVersion:
		name = "SPIR-V " + spv.Version(n.Value).String()
		fallthrough
	case needs.Capability, needs.Extension:
		because = []string{name}
	case needs.Undeclared:
		name = "undeclared " + name
	case needs.Feature:
		if f := n.Feature(); f.IsForbidden {
			name += ": " + f.When
		}
	case needs.NotAShader:
		name = "no Shader capability"
	case needs.Unreflected:
		name = "unreadable, so its needs are not known"
	}
	w := s.way(api, n, sh)
	if !w.possible {
		return impossible(name)
	}
	add := func(key vulkan.Key) *Requirement {
		place, _ := vulkan.Locate(api, key)
		q := &Requirement{Name: key.String(), Struct: place.Struct, Because: because, key: key, place: place}
		asked = append(asked, q)
		return q
	}
	for _, key := range w.keys {
		add(key)
	}
	if l := n.Limit(); l != nil && !n.FitsFloor(api) {
		bound, possible := n.Asks()
		if !possible {
			return impossible(fmt.Sprintf("%s: %d", l.Measures, n.Value))
		}
		q := add(l.Key)
		q.limit, q.Value = l, &bound
	}
	return asked
}
