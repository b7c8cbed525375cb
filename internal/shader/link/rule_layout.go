package link

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
)

const layoutRuleName = "layout"

var layoutRule = &Rule{
	Rule: finding.Rule{
		Name:     layoutRuleName,
		Family:   finding.PipelineRules,
		Severity: finding.Error,
		Summary: "A descriptor that a stage uses is not in the layout for that stage, or has another type or a smaller count " +
			"there; or a set layout contradicts itself. " +
			"With no recorded layout: two stages use one binding as types that no descriptor serves together",
		Help: "Make the layout hold what `spvdb link` prints for these stages, or move the binding.",
	},
	check: checkLayout,
}

func checkLayout(c *checker) {
	if c.Layout == nil {
		return
	}
	if !c.Layout.Merged {
		c.Findings = append(c.Findings, c.Layout.ownFindings(c.IsAbridged)...)
	}
	for _, s := range c.running() {
		for _, d := range s.Shader.descriptors {
			descriptorUse{c, s, d}.check()
		}
	}
}

// descriptorUse is one variable of one stage.
type descriptorUse struct {
	*checker
	stage *Stage
	descriptor
}

// mismatch reports what the layout does wrong by the variable. With no rule, it is only a doubt.
func (u descriptorUse) mismatch(rule, format string, args ...any) {
	subject := fmt.Sprintf("set %d binding %d", u.set, u.binding)
	reason := fmt.Sprintf("%v uses %s as %s, and %s", u.stage, u.name, u.kind, fmt.Sprintf(format, args...))
	if rule == "" {
		u.doubt(u.stage, subject, "%s", reason)
	} else {
		u.fault(u.stage, u.Kind.vuid(rule), subject, "%s", reason)
	}
}

func (u descriptorUse) check() {
	const absent = "layout-07988"
	set := u.Layout.set(u.set)
	if set == nil {
		u.mismatch(absent, "the layout has no set %d", u.set)
		return
	}
	if set.SetLayout == nil {
		return // reported as missing
	}
	bindings := set.numbered(u.binding)
	var served Stages
	for i := range bindings {
		if bindings[i].Stages&u.stage.Bit != 0 {
			u.checkBinding(&bindings[i])
			return
		}
		served |= bindings[i].Stages
	}
	switch {
	case len(bindings) == 0:
		u.mismatch(absent, "the layout has no such binding")
	case served == 0:
		u.mismatch(absent, "the layout gives it to no stage")
	default:
		u.mismatch(absent, "the layout gives it only to: %s", served.Words())
	}
}

func (u descriptorUse) checkBinding(b *Binding) {
	serves := func(t DescriptorType) bool { return slices.Contains(suits[u.kind], t) }
	_, isKnown := descriptorTypeNames[b.Type]
	switch {
	case b.Type == Mutable && len(b.Mutable) > 0 && !slices.ContainsFunc(b.Mutable, serves):
		u.mismatch("", "the layout's mutable binding holds only %v", b.Mutable)
	case b.Type == Mutable || serves(b.Type) || !isKnown:
	case b.firstUser != nil:
		u.mismatch("layout-07990", "%v uses %s there as %v", b.firstUser, b.Name, b.Type)
		return
	default:
		u.mismatch("layout-07990", "the layout has %v", b.Type)
		return
	}
	switch {
	case b.Type == InlineUniformBlock && u.isArray:
		u.mismatch("None-10391", "an inline uniform block cannot be an array")
	case b.Type == InlineUniformBlock || !u.count.Known || u.count.V <= b.Count:
	case slices.Contains(u.unsettled, u.stage):
	case u.isArray:
		u.mismatch("layout-07991", "the layout has %d descriptors for its %d elements", b.Count, u.count.V)
	default:
		u.mismatch("", "the layout gives it a count of 0")
	}
}
