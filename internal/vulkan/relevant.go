package vulkan

import (
	"strings"
	"sync"
)

// consulted lists the facts that rules ask about. Their definitions fill it as the program starts.
var consulted = []Key{portabilityExtension, VertexGranularity, PrimitiveGranularity, "VK_KHR_spirv_1_4"}

func consult(keys ...Key) { consulted = append(consulted, keys...) }

// shaderRelevant reports whether a fact can change the outcome of an audit.
func shaderRelevant(key Key) bool { return relevantMembers()[key.member()] }

var relevantMembers = sync.OnceValue(func() map[Key]bool {
	relevant := map[Key]bool{}
	add := func(key Key) ([]Key, bool) {
		relevant[key.member()] = true
		return nil, true
	}
	for _, key := range consulted {
		add(key)
	}
	for _, e := range enables {
		add(e.Key())
		for _, name := range e.Requires {
			add(Key(name))
		}
	}
	// What makes a relevant feature mandatory is relevant too.
	for before := 0; before != len(relevant); {
		before = len(relevant)
		for _, m := range mandatoryFeatures {
			if relevant[memberKey(m.structName, m.member)] {
				solveDepends(strings.TrimSuffix(string(m.provider)+"+"+m.depends, "+"), add)
			}
		}
	}
	return relevant
})
