package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Facts is what a history tells of one module.
type Facts struct {
	// Costs has the greatest figure of any entry point.
	Costs       Costs        `json:"costs"`
	EntryPoints []EntryPoint `json:"entry_points"`
	Needs       []Need       `json:"needs"`
	Hazards     []Hazard     `json:"hazards"`
	// Error says why the file could not be read, or why some of the rest is missing.
	Error string `json:"error,omitempty"`
}

func noFacts(failure string) Facts {
	return Facts{Costs: Costs{}, EntryPoints: []EntryPoint{}, Needs: []Need{}, Hazards: []Hazard{}, Error: failure}
}

// Costs holds figures by metric. One that has not been measured is left out.
type Costs map[string]maybe.Int

// EntryPoint is the figures of one entry point.
type EntryPoint struct {
	Name  string `json:"name"`
	Stage string `json:"stage"`
	Costs Costs  `json:"costs"`
	// MeasuredOn is the GPU and driver of the measured figures.
	MeasuredOn string `json:"measured_on,omitempty"`
}

// Need is something that a module asks of a device.
type Need struct {
	Kind  string    `json:"kind"` // spirv-version, capability, extension, feature or limit
	Name  string    `json:"name"`
	Value maybe.Int `json:"value,omitzero"` // of a limit
}

// Hazard is a finding of a lint rule.
type Hazard struct {
	Rule       string           `json:"rule"`
	Severity   finding.Severity `json:"severity"`
	Entry      string           `json:"entry_point,omitempty"`
	Message    string           `json:"message"`
	SourceFile string           `json:"source_file,omitempty"`
	SourceLine int              `json:"source_line,omitempty"`

	subject, identity string
}

// isLike lasts through edits elsewhere in the shader.
func (h Hazard) isLike(other Hazard) bool {
	return h.Rule == other.Rule && h.Entry == other.Entry && h.subject == other.subject && h.identity == other.identity
}

func readFacts(ctx context.Context, db corpus.Corpus, ids []int64) (map[int64]Facts, error) {
	figures, err := metric.Set(metric.All).Read(ctx, db, ids)
	if err != nil {
		return nil, err
	}
	all := map[int64]Facts{}
	for result, err := range (scan.Scan[int64, Facts]{Work: inspect, Release: true}).All(ctx, db.ModulesOf(ids)) {
		if err != nil {
			return nil, err
		}
		facts := result.Value
		if result.Err != nil {
			facts = noFacts(result.Err.Error())
		}
		facts.addCosts(figures[result.Key])
		all[result.Key] = facts
	}
	return all, nil
}

func inspect(u *analysis.Unit) (Facts, error) {
	facts := noFacts("")
	list, needsErr := u.Needs()
	for _, n := range list {
		if need, matters := needOf(n); matters && !slices.Contains(facts.Needs, need) {
			facts.Needs = append(facts.Needs, need)
		}
	}
	hazards, lintErr := u.Hazards()
	for _, h := range hazards {
		facts.Hazards = append(facts.Hazards, Hazard{
			Rule: h.Rule.Name, Severity: h.Severity, Entry: h.Entry, Message: h.Message,
			SourceFile: h.SourceFile, SourceLine: h.SourceLine, subject: h.Subject, identity: h.Identity,
		})
	}
	if failure := cmp.Or(needsErr, lintErr); failure != nil {
		facts.Error = failure.Error()
	}
	return facts, nil
}

// needOf leaves out the limits that every device meets.
func needOf(n needs.Need) (need Need, matters bool) {
	switch {
	case n.Kind == needs.SpirvVersion:
		return Need{Kind: "spirv-version", Name: spv.Version(n.Value).String()}, true
	case n.Kind == needs.Capability || n.Kind == needs.Undeclared:
		return Need{Kind: "capability", Name: n.Subject}, true
	case n.Kind == needs.Extension:
		return Need{Kind: "extension", Name: n.Subject}, true
	case n.Feature() != nil:
		return Need{Kind: "feature", Name: n.Feature().Key.String()}, true
	case n.Limit() != nil && !n.FitsFloor(0):
		return Need{Kind: "limit", Name: n.Limit().Key.String(), Value: maybe.Of(n.Worst())}, true
	}
	return Need{}, false
}

func (f *Facts) addCosts(figures metric.Module) {
	if f.Error == "" && figures.Failure != nil {
		f.Error = figures.Failure.Error()
	}
	for _, e := range figures.Entries {
		entry := EntryPoint{Name: e.Name, Stage: e.Stage, Costs: costsOf(func(i int) maybe.Int { return e.Values[i].Int })}
		for _, value := range e.Values {
			entry.MeasuredOn = cmp.Or(entry.MeasuredOn, value.Basis)
		}
		f.EntryPoints = append(f.EntryPoints, entry)
	}
	f.Costs = costsOf(figures.Worst)
}

func costsOf(figure func(index int) maybe.Int) Costs {
	costs := Costs{}
	for i, m := range metric.All {
		if value := figure(i); value.Known || !m.IsMeasured() {
			costs[m.Name] = value
		}
	}
	return costs
}
