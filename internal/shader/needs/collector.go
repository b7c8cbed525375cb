package needs

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// collector gathers the needs of one module. Rules read the module through it, and report to it.
type collector struct {
	*reflect.Module
	header    header
	uses      []CapabilityUse
	effective []spv.Capability
	// relied lists the declared capabilities that a rule found a use for.
	relied []spv.Capability
	// stripped lists those that a command removes.
	stripped []spv.Capability

	list  []Need
	entry *reflect.EntryPoint // nil while the rules for the whole module run
	first int                 // of the current entry point's needs
}

func newCollector(m *reflect.Module, uses []CapabilityUse) *collector {
	const typicalNeeds = 12
	return &collector{
		Module:    m,
		header:    readHeader(m.Module),
		uses:      uses,
		effective: reflect.Implied(m.Capabilities),
		list:      make([]Need, 0, typicalNeeds),
	}
}

func (c *collector) begin(e *reflect.EntryPoint) { c.entry, c.first = e, len(c.list) }

func (c *collector) declares(capability spv.Capability) bool {
	return slices.Contains(c.effective, capability)
}

// code yields the instructions of the entry point's call tree.
func (c *collector) code(yield func(*spv.Instruction) bool) {
	for _, f := range c.entry.Functions {
		for i := range f.Body {
			if !yield(&f.Body[i]) {
				return
			}
		}
	}
}

// evidence is what a rule knows about a need, beside what it is for.
type evidence struct {
	at        *spv.Instruction
	reason    string
	cite      bool // the reason is a detail of the instruction, which is to be named
	isDefault bool
	most      int64
	outputs   [4]int64
	cause     string
	remedy    Remedy
}

func byInstruction(in *spv.Instruction) evidence { return evidence{at: in, cite: true} }

func (c *collector) byVariable(v *reflect.Variable) evidence {
	return evidence{at: c.Def(v.ID), reason: v.Label()}
}

func (c *collector) byEntry() evidence {
	if c.entry.Index >= len(c.header.entries) {
		return evidence{}
	}
	return evidence{at: c.header.entries[c.entry.Index]}
}

func (c *collector) byMode(mode spv.ExecutionMode) evidence {
	return evidence{at: c.header.modes[entryMode{c.entry.Function, mode}]}
}

// byConstant cites an instruction for the value of one of its operands, which may be nil.
func byConstant(in *spv.Instruction, operand *reflect.Constant) evidence {
	return byInstruction(in).defaultIf(operand != nil && operand.SpecDependent)
}

func (e evidence) because(reason string) evidence {
	e.reason = reason
	return e
}

func (e evidence) defaultIf(isDefault bool) evidence {
	e.isDefault = e.isDefault || isDefault
	return e
}

func (e evidence) causedBy(cause string) evidence {
	e.cause = cause
	return e
}

func (e evidence) text() string {
	if !e.cite {
		return e.reason
	}
	text := e.at.Opcode.String()
	if e.reason != "" {
		text += " " + e.reason
	}
	return text + " at instruction " + strconv.Itoa(e.at.Position())
}

func (c *collector) need(d Demand, e evidence) Need {
	d.IsDefault, d.Most, d.Outputs = e.isDefault, e.most, e.outputs
	n := Need{Demand: d, Reason: e.text(), Cause: e.cause, Remedy: cmp.Or(e.remedy, plainRewrite)}
	if c.entry != nil {
		n.Entry = c.entry.Name
	}
	if e.at != nil {
		n.Position = maybe.Number(e.at.Position())
	}
	return n
}

func (c *collector) add(d Demand, e evidence) { c.list = append(c.list, c.need(d, e)) }

// origin returns the instruction that causes a need, or nil.
func (c *collector) origin(n *Need) *spv.Instruction {
	if !n.Position.Known {
		return nil
	}
	return &c.Instructions[n.Position.V]
}

// find returns the current entry point's need under the same rule as d, or nil.
func (c *collector) find(d Demand) *Need {
	for i := c.first; i < len(c.list); i++ {
		if n := &c.list[i]; n.Subject == d.Subject && n.VUID == d.VUID && n.Kind == d.Kind {
			return n
		}
	}
	return nil
}

// ForFeature returns the demand for a feature.
func ForFeature(f *vulkan.Feature) Demand {
	d := Demand{Kind: Feature, Subject: string(f.Key)}
	if vulkan.FeatureByKey(f.Key) != f {
		d.VUID = f.VUID
	}
	return d
}

// ForLimit returns the demand that a value suits a limit.
func ForLimit(l *vulkan.Limit, value int64) Demand {
	d := Demand{Kind: Limit, Subject: string(l.Key), Value: value}
	if vulkan.LimitByKey(l.Key) != l {
		d.VUID = l.VUID
	}
	return d
}

// feature records the first reason for needing f, which may be nil for something that has no feature.
func (c *collector) feature(f *vulkan.Feature, e evidence) {
	if f == nil {
		return
	}
	if d := ForFeature(f); c.find(d) == nil {
		c.add(d, e)
	}
}

// undeclared asks for a feature unless the module declares one of the capabilities that ask for it.
func (c *collector) undeclared(f *vulkan.Feature, e evidence, capabilities ...spv.Capability) {
	declared := false
	for _, capability := range capabilities {
		if !slices.Contains(c.Capabilities, capability) {
			continue
		}
		declared = true
		if !slices.Contains(c.relied, capability) {
			c.relied = append(c.relied, capability)
		}
	}
	if !declared {
		c.feature(f, e)
	}
}

// limit records the hardest value asked of l. A value that is not known is never passed over: it
// makes the module one that cannot be audited.
func (c *collector) limit(l *vulkan.Limit, value maybe.Int, e evidence) {
	if !value.Known {
		c.unknown(l, e.at)
		return
	}
	d := ForLimit(l, value.V)
	asksNothing := l.Relation == vulkan.Within && !l.Exceeds(value.V, 0) && e.outputs == [4]int64{}
	switch old := c.find(d); {
	case old == nil && !asksNothing:
		c.add(d, e)
	case old != nil && l.Harder(value.V, old.Value):
		*old = c.need(d, e)
	}
}

func (c *collector) unknown(l *vulkan.Limit, at *spv.Instruction) {
	if !slices.ContainsFunc(c.list, func(n Need) bool { return n.Kind == Unreflected }) {
		c.add(Demand{Kind: Unreflected}, evidence{at: at, reason: "what it asks of " + l.Key.Name() + " is not known"})
	}
}

// extensionLimit is [collector.limit] for a value that the extension lets the device decide.
// Such a value is not known here, which is a warning and no fault of the module.
func (c *collector) extensionLimit(extension string, l *vulkan.Limit, value maybe.Int, e evidence) {
	if value.Known {
		c.limit(l, value, e)
		return
	}
	reason := l.Key.Name() + " was not checked, as the module alone does not give the " + l.Measures
	isSame := func(n Need) bool { return n.Kind == Unchecked && n.Reason == reason }
	if !slices.ContainsFunc(c.list[c.first:], isSame) {
		c.add(Demand{Kind: Unchecked, Subject: extension}, evidence{at: e.at, reason: reason})
	}
}

// constantLimit holds an operand to a limit, unless it is computed at run time.
func (c *collector) constantLimit(l *vulkan.Limit, in *spv.Instruction, operand spv.ID) {
	constant := c.Constant(operand)
	if value := constant.Count(); value.Known {
		c.limit(l, value, byConstant(in, constant))
	}
}

// operand is short for [reflect.Operand], which most rules call.
func operand(in *spv.Instruction, name string) spv.ID { return reflect.Operand(in, name) }

func (c *collector) scope(id spv.ID) maybe.Value[spv.Scope] {
	value := c.Constant(id).Count()
	return maybe.If(spv.Scope(value.V), value.Known)
}

func (c *collector) hasMode(mode spv.ExecutionMode) bool {
	_, has := c.entry.Mode(mode)
	return has
}

// modeValue returns the first argument of an execution mode, or 0 when the entry point lacks it.
func (c *collector) modeValue(mode spv.ExecutionMode) maybe.Int {
	if m, ok := c.entry.Mode(mode); ok {
		return maybe.Number(m.Arguments.At(0).Word())
	}
	return maybe.Number(0)
}

func (c *collector) modeLimit(l *vulkan.Limit, mode spv.ExecutionMode) {
	c.limit(l, c.modeValue(mode), c.byMode(mode))
}

// ownVariables returns those that the entry point uses. The only entry point of a module owns them all.
func (c *collector) ownVariables() []*reflect.Variable {
	if len(c.EntryPoints) == 1 {
		return c.Variables
	}
	return c.entry.Variables
}

// typesInUse calls visit with each type of this opcode that the entry point's code names, holds
// or points to, and the first instruction that does. The only entry point of a module uses them all.
func (c *collector) typesInUse(opcode spv.Opcode, visit func(*reflect.Type, *spv.Instruction)) {
	seen := map[*reflect.Type]bool{}
	for in := range c.code {
		for op := range in.Operands().All() {
			if !op.Kind().IsID() {
				continue
			}
			t := cmp.Or(c.Type(op.ID()), c.ValueType(op.ID()))
			if t.Opcode == spv.OpTypePointer && t.Element != nil {
				t = t.Element
			}
			if t = t.Innermost(); t.Opcode == opcode && !seen[t] {
				seen[t] = true
				visit(t, in)
			}
		}
	}
	if len(c.EntryPoints) > 1 {
		return
	}
	for _, t := range c.Types {
		if t.Opcode == opcode && !seen[t] {
			visit(t, c.Def(t.ID))
		}
	}
}

// pastAnyLimit is more than any 32-bit limit, and safe to add up.
const pastAnyLimit = 1 << 40

// product stops at the largest int64, which is past every limit, where a size would become unknown.
func product(a, b maybe.Int) maybe.Int {
	if p := maybe.Mul(a, b); p.Known || !a.Known || !b.Known {
		return p
	}
	return maybe.Of[int64](math.MaxInt64)
}
