package vulkan

import (
	"fmt"
	"slices"
	"strings"
)

// FactsOf lists the facts that decide whether a device meets these demands.
func FactsOf(features []*Feature, limits []*Limit) (keys []Key) {
	for _, f := range features {
		keys = append(append(keys, f.Key), f.AlsoBy...)
		if f.OnlyWith != "" {
			keys = append(keys, f.OnlyWith)
		}
	}
	for _, l := range limits {
		keys = append(append(keys, l.Key), l.otherFacts...)
	}
	return keys
}

// vocabulary is what a profile is read for. The rest of a report can change no verdict.
type vocabulary struct {
	members   map[Key]bool
	spellings map[string]Key // by their lower case
}

// newVocabulary adds to the facts that the caller asks for those that this package itself needs.
func newVocabulary(asked []Key) *vocabulary {
	own := []Key{portabilityExtension, VertexGranularity, PrimitiveGranularity, "VK_KHR_spirv_1_4"}
	v := &vocabulary{
		members:   relevantMembers(slices.Concat(own, FactsOf(PipelineFeatures, PipelineLimits), asked)),
		spellings: map[string]Key{},
	}
	add := func(key Key) { v.spellings[strings.ToLower(string(key))] = key }
	for key := range v.members {
		add(key)
	}
	for _, s := range deviceStructs {
		add(Key(s.name))
	}
	for _, pair := range aliases {
		add(Key(pair[0]))
	}
	return v
}

func (v *vocabulary) has(key Key) bool { return v.members[key.member()] }

// checkSpelling refuses a known name in another letter case, which would otherwise state nothing.
// Names that are simply unknown are newer than the tables, and fine.
func (v *vocabulary) checkSpelling(key Key) error {
	if known, ok := v.spellings[strings.ToLower(string(key))]; ok && known != key {
		return fmt.Errorf("%q must be spelled %q", key.Name(), known.Name())
	}
	return nil
}

func relevantMembers(keys []Key) map[Key]bool {
	relevant := map[Key]bool{}
	add := func(key Key) ([]Key, bool) {
		relevant[key.member()] = true
		return nil, true
	}
	for _, key := range keys {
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
}
