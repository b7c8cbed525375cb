package variants

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/sourcepath"
)

// familyOf takes lines of "ROOT STAGE HASH", and then defines and metrics as NAME=VALUE.
func familyOf(lines ...string) Family {
	var members []Member
	for i, line := range lines {
		words := strings.Fields(line)
		m := Member{File: provenance.File{Root: words[0], Path: fmt.Sprint(i)}, ModuleID: 1, Hash: words[2], Defines: provenance.Defines{}}
		values := make([]metric.Value, len(compared))
		for _, word := range words[3:] {
			name, value, _ := strings.Cut(word, "=")
			m.Defines[name] = value
			for index, known := range compared {
				if known.Name == name {
					delete(m.Defines, name)
					values[index].Known = true
					_, _ = fmt.Sscan(value, &values[index].V)
				}
			}
		}
		m.figures.Entries = []metric.Entry{{Stage: words[1], Values: values}}
		members = append(members, m)
	}
	f := newFamily(sourcepath.Family{Source: "a"}, members)
	f.analyse()
	return f
}

func TestWhatIsSaidOfDefines(t *testing.T) {
	for want, lines := range map[string][]string{
		"A changes the code; B matters only with A=1": {". F x A=0 B=0", ". F x A=0 B=1", ". F y A=1 B=0", ". F z A=1 B=1"},
		"A and B never matter":                        {". F x A=0 B=0 C=1", ". F x A=0 B=1 C=1", ". F x A=1 B=0 C=1", ". F x A=1 B=1 C=1"},
		"A costs 2 samples":                           {". F x executed_samples=1", ". F y A executed_samples=3"},
		"N=16 saves 1 sample":                         {". F x N=16 executed_samples=1", ". F y N=8 executed_samples=2"},
		"A=1 costs 1 to 3 samples; B=1 costs up to 2 samples": {
			". F w A=0 B=0 executed_samples=0", ". F x A=1 B=0 executed_samples=1",
			". F y A=0 B=1 executed_samples=0", ". F z A=1 B=1 executed_samples=3",
		},
		"A=1 costs 24 registers, and halves occupancy": {
			". F x A=0 gpu_registers=40 gpu_occupancy=16", ". F y A=1 gpu_registers=64 gpu_occupancy=8",
		},
		"not known, as no two variants differ in one of these alone: A, B": {". F x A=0 B=0", ". F y A=1 B=1"},
		"A does not matter in the 2 variants that it could be compared in": {". F x A=0", ". F x A=1", ". V y A=1"},
		"A never matters":    {"debug F x A=0", "debug F x A=1", "ship F y A=0", "ship F y A=1"},
		"A=1 costs 1 sample": {"off F x A=0 executed_samples=1", "on F y A=1 executed_samples=2"},
		"A changes the code": {". F x A=0", ". F y A=1 executed_samples=2"}, // an unknown figure is not 0
	} {
		f := familyOf(lines...)
		assert.Equal(t, want, strings.Join(f.Sentences(), "; "))
	}
}

func TestAliasesLeadToVariantsThatStay(t *testing.T) {
	f := familyOf(". F x", ". F y", ". F x", ". F x")
	assert.Equal(t, map[string]string{"2": "0", "3": "0"}, f.Aliases)
	assert.Equal(t, []int{4, 2}, []int{f.Variants, f.Distinct})

	f = familyOf("one F x", "two F x")
	assert.Equal(t, map[string]string{"two/1": "one/0"}, f.Aliases)
	assert.Equal(t, maybe.Value[string]{}, f.Root)
}

func TestNoCostIsGivenWherePassesMayBeCompared(t *testing.T) {
	onePass := []string{". F x executed_instructions=1", ". F y A=1 executed_instructions=9", ". F z B=1 executed_instructions=5"}
	assert.NotEmpty(t, familyOf(onePass...).Defines[0].Costs)
	assert.Empty(t, familyOf(append(onePass, ". F w B=1 executed_instructions=7")...).Defines[0].Costs)
}
