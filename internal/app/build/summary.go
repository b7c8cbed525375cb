package build

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/bundle"
	"github.com/spvdb/spvdb/internal/input/compile"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// spread is the variants that gave one message.
type spread struct {
	with    []provenance.Defines
	targets []*target
}

func summarize(project *bundle.Project, targets []*target) Summary {
	s := Summary{Sources: len(targets)}
	var order []compile.Message
	spreads := map[compile.Message]*spread{}
	for _, t := range targets {
		for _, v := range t.variants {
			s.count(v)
			for _, m := range v.messages {
				if spreads[m] == nil {
					spreads[m], order = &spread{}, append(order, m)
				}
				spreads[m].with = append(spreads[m].with, v.Defines)
				spreads[m].targets = slices.Compact(append(spreads[m].targets, t))
			}
		}
	}
	here := fspath.Real(".")
	for _, m := range order {
		where := spreads[m].String()
		m.File = fspath.SlashedFrom(here, project.OnDisk(m.File))
		s.Messages = append(s.Messages, m.String()+where)
	}
	return s
}

func (s *Summary) count(v *variant) {
	switch {
	case v.isCached:
		s.Cached++
	case v.Error != "":
		s.Failed++
	default:
		s.Compiled++
	}
}

// String says which variants these are, among all those of their sources.
func (s *spread) String() string {
	var all []provenance.Defines
	for _, t := range s.targets {
		for _, v := range t.variants {
			all = append(all, v.Defines)
		}
	}
	if len(all) == 1 {
		return ""
	}
	share := fmt.Sprintf("in %d of %s", len(s.with), render.Count(len(all), "variant"))
	return " (" + render.Join(", all with ", share, provenance.Phrase(provenance.Distinguishing(s.with, all))) + ")"
}
