package needs

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// collector gathers the needs of one module.
type collector struct {
	*reflect.Module
	effective []spv.Capability
	list      []Need
	entry     *reflect.EntryPoint // nil while the rules for the whole module run
	first     int                 // of the current entry point's needs
}

// Of returns a module's needs. uses is the result of [CapabilityUses].
func Of(m *reflect.Module, uses []CapabilityUse) []Need {
	c := collector{Module: m, effective: reflect.Implied(m.Capabilities)}
	c.declarations(uses)
	c.first = len(c.list)
	c.blockLayouts()
	c.narrowStorage()
	for _, e := range m.EntryPoints {
		c.entry, c.first = e, len(c.list)
		c.stage()
		c.workgroup()
		c.descriptors()
		c.stageInterface()
		c.floatControls()
		c.code()
	}
	c.entry, c.first = nil, len(c.list)
	c.fastMathDecorations()
	for i := range c.list {
		c.list[i].Cause, c.list[i].Remedy = c.list[i].ownCause(), plainRewrite
	}
	return c.list
}

func (c *collector) declarations(uses []CapabilityUse) {
	c.list = append(c.list, Need{Demand: Demand{Kind: SpirvVersion, Value: int64(c.Version)}})
	if missing := c.Incomplete(); missing != "" {
		c.list = append(c.list, Need{Demand: Demand{Kind: Unreflected}, Reason: missing})
	} else if len(c.EntryPoints)+len(c.Functions) == 0 && !c.declares(spv.CapabilityLinkage) {
		c.list = append(c.list, Need{Demand: Demand{Kind: Unreflected}, Reason: "it has no entry point and no function, as if cut off after OpMemoryModel"})
	}
	for _, capability := range c.Capabilities {
		need := Need{Demand: Demand{Kind: Capability, Subject: capability.String()}}
		// No device refuses Shader, so its reason would only take room.
		if i := slices.IndexFunc(uses, func(u CapabilityUse) bool { return u.Capability == capability }); i >= 0 && capability != spv.CapabilityShader {
			need.Reason, need.Position = uses[i].Reason(), maybe.Number(uses[i].Instruction.Position())
		}
		c.list = append(c.list, need)
	}
	for _, use := range uses {
		if !use.Declared {
			c.list = append(c.list, Need{Demand: Demand{Kind: Undeclared, Subject: use.Capability.String()}, Reason: use.Reason()})
		}
	}
	if !c.declares(spv.CapabilityShader) && !c.declares(spv.CapabilityGraphARM) {
		c.list = append(c.list, Need{Demand: Demand{Kind: NotAShader, Subject: spv.CapabilityShader.String()}})
	}
	for _, extension := range c.Extensions {
		c.list = append(c.list, Need{Demand: Demand{Kind: Extension, Subject: extension}})
	}
	if c.declares(spv.CapabilityInterpolationFunction) {
		c.feature(vulkan.InterpolationFunctions, "")
	}
}

func (c *collector) declares(capability spv.Capability) bool {
	return slices.Contains(c.effective, capability)
}

// find returns the current entry point's need for key, or nil.
func (c *collector) find(key vulkan.Key) *Need {
	for i := c.first; i < len(c.list); i++ {
		if c.list[i].Subject == string(key) {
			return &c.list[i]
		}
	}
	return nil
}

func (c *collector) add(need Need) {
	if c.entry != nil {
		need.Entry = c.entry.Name
	}
	c.list = append(c.list, need)
}

// feature records the first reason for needing f, which may be nil for something that has no feature.
func (c *collector) feature(f *vulkan.Feature, reason string) {
	if f != nil && c.find(f.Key) == nil {
		c.add(Need{Demand: Demand{Kind: Feature, Subject: string(f.Key)}, Reason: reason})
	}
}

func (c *collector) featureAt(f *vulkan.Feature, in *spv.Instruction) {
	if f != nil && c.find(f.Key) == nil {
		c.feature(f, at(in, ""))
		c.list[len(c.list)-1].Position = maybe.Number(in.Position())
	}
}

func at(in *spv.Instruction, detail string) string {
	if detail != "" {
		detail = " " + detail
	}
	return fmt.Sprintf("%v%s at instruction %d", in.Opcode, detail, in.Position())
}

// limit records the most extreme value asked of l. A value that is not known is never passed
// over: it makes the module one that cannot be audited.
func (c *collector) limit(l *vulkan.Limit, value maybe.Int, need Need) {
	need.Kind, need.Subject, need.Value = Limit, string(l.Key), value.V
	switch old := c.find(l.Key); {
	case !value.Known:
		if !slices.ContainsFunc(c.list, func(n Need) bool { return n.Kind == Unreflected }) {
			c.add(Need{Demand: Demand{Kind: Unreflected}, Reason: fmt.Sprintf("what it asks of %s is not known", l.Key.Name())})
		}
	case old == nil && (l.Exceeds(value.V, 0) || need.Outputs != [4]int64{}):
		c.add(need)
	case old != nil && l.Exceeds(value.V, old.Value):
		need.Entry = old.Entry
		*old = need
	}
}
