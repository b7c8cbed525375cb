package link

import (
	"fmt"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// Rule is one kind of fault in a pipeline.
type Rule struct {
	finding.Rule
	check func(*checker)
}

// Rules lists the rules of pipelines, in the order in which they run.
var Rules = []*Rule{
	missingReferenceRule,
	entryPointRule,
	specializationRule,
	stagesRule,
	interfaceRule,
	unwrittenInputRule,
	rayTracingRule,
	vertexInputRule,
	layoutRule,
	pushConstantRangeRule,
	featureRule,
	limitRule,
}

// Finding is one fault of a pipeline.
type Finding struct {
	Rule     string
	Severity finding.Severity
	Stage    *Stage // the one at fault, or nil for the pipeline's own state
	Subject  string
	Reason   string
	Remedy   string
	VUID     string
	// Unless makes the finding stand only on a target that meets none of these. What that target
	// lacks of the first is then the remedy, and for a limit the subject and the reason too.
	Unless []needs.Need
}

// StageNeed is something asked of a device, to be judged as a module's own need is.
type StageNeed struct {
	Stage *Stage // nil for the stages together
	needs.Need
}

// Report is all that is known of a pipeline before a target is chosen.
type Report struct {
	Findings []Finding
	// Needs takes the place of the needs that rest on defaults in the modules of Specialized.
	Needs       []StageNeed
	Specialized []*Stage
}

// Check runs every rule. Pipelines may be checked at the same time, whatever they share.
func Check(p *Pipeline) Report {
	c := &checker{Pipeline: p, chain: p.Chain()}
	for _, c.rule = range Rules {
		c.rule.check(c)
	}
	return c.Report
}

type checker struct {
	*Pipeline
	Report
	rule  *Rule
	chain []*Stage
	// unsettled holds the stages whose specialization is faulty, so that their sizes mean nothing.
	unsettled []*Stage
}

// fault reports under the current rule. A subject is reported once for each stage and VUID. The
// result may be changed until the next call.
func (c *checker) fault(s *Stage, vuid, subject, format string, args ...any) *Finding {
	for i := len(c.Findings) - 1; i >= 0 && c.Findings[i].Stage == s && c.Findings[i].Subject == subject; i-- {
		if c.Findings[i].VUID == vuid && c.Findings[i].Unless == nil {
			return &Finding{}
		}
	}
	c.Findings = append(c.Findings, Finding{
		Rule: c.rule.Name, Severity: c.rule.Severity, Stage: s, Subject: subject, VUID: vuid,
		Reason: fmt.Sprintf(format, args...),
	})
	return &c.Findings[len(c.Findings)-1]
}

// doubt reports what the specification frowns on, and the validation layer lets through.
func (c *checker) doubt(s *Stage, subject, format string, args ...any) {
	c.fault(s, "", subject, format, args...).Severity = finding.Warning
}

// unlessOffered adds a feature that excuses the fault.
func (f *Finding) unlessOffered(feature *vulkan.Feature) {
	f.Unless = append(f.Unless, needs.Need{Demand: needs.ForFeature(feature)})
}
