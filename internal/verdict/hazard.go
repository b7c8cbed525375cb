package verdict

import (
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/needs"
)

// Hazard is a finding of a lint rule that is not yet in any file. It keeps nothing of its module alive.
type Hazard struct {
	problem Problem
	site    finding.Site
}

// HazardsOf returns a module's hazards as the audit holds them.
func HazardsOf(found []lint.Hazard) (hazards []Hazard) {
	for _, h := range found {
		problem := Problem{Rule: h.Rule.Name, Severity: h.Severity, Subject: h.Subject, Does: h.Message}
		site := finding.Site{
			Place:    placeOf(h.Site),
			Identity: h.Identity,
			Change:   changeOf(h),
			Remedy:   needs.Remedy{Action: needs.Rewrite},
			Advice:   h.Advice,
		}
		if h.Entry != nil {
			site.Entry = h.Entry.Name
		}
		if h.Cause != nil {
			site.Origin = &finding.Origin{placeOf(h.Cause.Site), h.Cause.Message}
		}
		hazards = append(hazards, Hazard{problem, site})
	}
	return hazards
}

// changeOf gives one name to the hazards at one instruction, which differ only in their entry point.
func changeOf(h lint.Hazard) string {
	return fmt.Sprintf("%s at instruction %d", h.Rule.Name, h.Position)
}

func placeOf(s lint.Site) finding.Place {
	return finding.Place{
		Position:   maybe.Number(s.Position),
		Function:   s.Function,
		SourceFile: s.Place.File,
		SourceLine: s.Place.Line,
		SourceText: strings.Clone(s.Text.V),
	}
}

// Hazards raises a module's hazards in the file.
func (s *FileRun) Hazards(hazards []Hazard) {
	for _, h := range hazards {
		s.Add(h.problem, h.site)
	}
}

// Lint finds a module's hazards and raises them, if the audit runs those rules.
func (s *FileRun) Lint(u *analysis.Unit) error {
	if !s.run.Runs(finding.LintRules) {
		return nil
	}
	hazards, err := u.Hazards()
	s.Hazards(HazardsOf(hazards))
	return err
}
