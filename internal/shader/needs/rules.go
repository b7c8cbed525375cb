package needs

import (
	"slices"
	"sync"

	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Topics lists the topics, in the order of the manual.
var Topics = []*Topic{
	&stageTopic,
	&fragmentTopic,
	&workgroupTopic,
	&descriptorTopic,
	&indexingTopic,
	&imageTopic,
	&layoutTopic,
	&storageTopic,
	&interfaceTopic,
	&builtInTopic,
	&feedbackTopic,
	&meshTopic,
	&rayTopic,
	&subgroupTopic,
	&atomicTopic,
	&floatTopic,
	&instructionTopic,
	&matrixTopic,
	&vectorTopic,
	&heapTopic,
	&tensorTopic,
	&tileTopic,
	&imageProcessingTopic,
	&nodeTopic,
}

// Topic is one family of the demands that Vulkan makes of a device on a module's behalf. It is a
// section of the manual, which no policy can name.
type Topic struct {
	Name     string
	Doc      string // how it measures, where the texts of its features and limits do not say
	Features []*vulkan.Feature
	Limits   []*vulkan.Limit

	// with, if set, spares onModule and onEntry for a module that declares none of these.
	with     []spv.Capability
	onModule func(*collector)
	onEntry  func(*collector)
	onCode   []handler
}

// Facts lists what the rules ask of a device, for [vulkan.Load].
func Facts() (keys []vulkan.Key) {
	for _, r := range Topics {
		keys = append(keys, vulkan.FactsOf(r.Features, r.Limits)...)
	}
	return keys
}

// handler looks at some instructions in an entry point's call tree. All share one pass over it.
type handler struct {
	opcodes []spv.Opcode
	classes []spv.Class
	check   func(*collector, *spv.Instruction)
}

func onOpcodes(check func(*collector, *spv.Instruction), opcodes ...spv.Opcode) handler {
	return handler{opcodes: opcodes, check: check}
}

func onClasses(check func(*collector, *spv.Instruction), classes ...spv.Class) handler {
	return handler{classes: classes, check: check}
}

// handlersByOpcode is indexed by opcode.
var handlersByOpcode = sync.OnceValue(func() [][]*handler {
	opcodes := slices.Collect(spv.Opcodes())
	table := make([][]*handler, int(slices.Max(opcodes))+1)
	for _, topic := range Topics {
		for i := range topic.onCode {
			h := &topic.onCode[i]
			for _, opcode := range opcodes {
				if slices.Contains(h.opcodes, opcode) || slices.Contains(h.classes, opcode.Class()) {
					table[opcode] = append(table[opcode], h)
				}
			}
		}
	}
	return table
})

// Short names for the tables of the rules.
const (
	runtime     = vulkan.RuntimeVUID
	validModule = vulkan.ModuleVUID + "08737"
	unmet       = vulkan.ModuleVUID + "08740"
)

var (
	feature = vulkan.NewFeature
	limit   = vulkan.NewLimit
)

// member defines a feature by the name of its member, or returns nil if no device struct has one.
func member(name, vuid, when, family string) *vulkan.Feature {
	key, found := vulkan.FindMember(name)
	if !found {
		return nil
	}
	f := feature(key, vuid, when)
	f.Family = family
	return f
}
