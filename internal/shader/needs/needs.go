package needs

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Of returns a module's needs. uses is the result of [CapabilityUses].
func Of(m *reflect.Module, uses []CapabilityUse) []Need {
	c := newCollector(m, uses)
	c.declarations()
	topics := make([]*Topic, 0, len(Topics))
	for _, topic := range Topics {
		if topic.with == nil || slices.ContainsFunc(topic.with, c.declares) {
			topics = append(topics, topic)
		}
	}
	c.begin(nil)
	for _, topic := range topics {
		if topic.onModule != nil {
			topic.onModule(c)
		}
	}
	for _, e := range m.EntryPoints {
		c.begin(e)
		c.checkEntry(topics)
	}
	c.stripNonSemantic()
	c.findUnused()
	c.findCauses()
	c.findLines()
	return c.list
}

func (c *collector) checkEntry(topics []*Topic) {
	for _, topic := range topics {
		if topic.onEntry != nil {
			topic.onEntry(c)
		}
	}
	handlers := handlersByOpcode()
	for in := range c.code {
		if int(in.Opcode) >= len(handlers) {
			continue
		}
		for _, h := range handlers[in.Opcode] {
			h.check(c, in)
		}
	}
}

// declarations covers what the module says of itself.
func (c *collector) declarations() {
	c.add(Demand{Kind: SpirvVersion, Value: int64(c.Version)}, evidence{remedy: retarget(c.Generator)})
	if missing := c.missing(); missing != "" {
		c.add(Demand{Kind: Unreflected}, evidence{reason: missing})
	}
	for _, capability := range c.Capabilities {
		c.add(Demand{Kind: Capability, Subject: capability.String()}, c.whyDeclared(capability))
	}
	for _, use := range c.uses {
		if !use.Declared {
			c.add(Demand{Kind: Undeclared, Subject: use.Capability.String()}, use.evidence())
		}
	}
	if !c.declares(spv.CapabilityShader) && !c.declares(spv.CapabilityGraphARM) {
		c.add(Demand{Kind: NotAShader, Subject: spv.CapabilityShader.String()}, evidence{})
	}
	for _, extension := range c.Extensions {
		c.add(Demand{Kind: Extension, Subject: extension}, evidence{at: c.header.extensions[extension]})
	}
}

// missing says what keeps the module from being fully checked, or returns "".
func (c *collector) missing() string {
	if missing := c.Incomplete(); missing != "" {
		return missing
	}
	if len(c.EntryPoints)+len(c.Functions) == 0 && !c.declares(spv.CapabilityLinkage) {
		return "it has no entry point and no function, as if cut off after OpMemoryModel"
	}
	return ""
}

func (c *collector) whyDeclared(capability spv.Capability) evidence {
	if capability == spv.CapabilityShader {
		return evidence{} // no device refuses it, so a reason would only take room
	}
	if use, used := firstUse(c.uses, capability); used {
		return use.evidence()
	}
	return evidence{at: c.header.capabilities[capability]}
}
