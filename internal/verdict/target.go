package verdict

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// target is one profile or device report, under a name that no other has.
type target struct {
	name    string
	source  *vulkan.Target
	devices []vulkan.Device
}

// targetPool loads each target once, and keeps their names distinct.
type targetPool struct{ targets []*target }

func (p *targetPool) add(source *vulkan.Target) *target {
	name := source.Name
	for _, t := range p.targets {
		if t.source.Name != source.Name {
			continue
		}
		if t.source.API == source.API && slices.EqualFunc(t.source.Choices, source.Choices, maps.Equal) {
			return t
		}
		name = fmt.Sprintf("%s#%d", source.Name, len(p.targets)+1)
	}
	added := &target{name, source, source.Devices()}
	p.targets = append(p.targets, added)
	return added
}

// check returns why the target cannot meet the need under some one of its choices, or nil.
func (t *target) check(rule *Rule, n needs.Demand) (worst *Problem) {
	for _, d := range t.devices {
		p := rule.onDevice(device{d, t.name}, n)
		if p == nil {
			continue
		}
		if worst == nil || worst.Severity == finding.Warning && p.Severity != finding.Warning {
			worst = p
			worst.Profile, worst.api = t.name, t.source.API
		}
	}
	return worst
}

// lacks names the ways to allow something, and how the device falls short of them.
func (d device) lacks(ways []vulkan.Enable) string {
	var names []string
	stated := true
	for _, way := range ways {
		name := way.Key().String()
		if len(way.Requires) > 0 && (d.Has(way.Key()) || way.Provider != "") {
			name += " with " + vulkan.Key(way.Requires[len(way.Requires)-1]).String()
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		// A report need not mention the features of an extension that the device lacks.
		stated = stated && (d.States(way.Key()) || !d.HasAny(way.Requires))
	}
	shortfall := "does not guarantee"
	switch {
	case d.IsReport && stated:
		shortfall = "does not support"
	case d.IsReport:
		shortfall = "does not state in its report"
	}
	return fmt.Sprintf("needs %s, which %s %s", strings.Join(names, " or "), d.name, shortfall)
}
