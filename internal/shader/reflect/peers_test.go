package reflect_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

type crossResource struct {
	Type                   string
	Set, Binding, Location *int64
}

type crossTypes map[string]struct {
	Members []struct {
		Type     string
		Offset   *int64
		Location *int64
		Pointer  bool `json:"physical_pointer"`
	}
}

// offsets lists a block's offsets at every depth, each member before its own.
func (types crossTypes) offsets(name string) (list []int64) {
	for _, m := range types[name].Members {
		if m.Offset != nil {
			list = append(list, *m.Offset)
		}
		if !m.Pointer {
			list = append(list, types.offsets(m.Type)...)
		}
	}
	return list
}

func crossFacts(t *testing.T, report []byte) (facts []string) {
	var sections map[string]json.RawMessage
	var types crossTypes
	require.NoError(t, json.Unmarshal(report, &sections))
	if sections["types"] != nil {
		require.NoError(t, json.Unmarshal(sections["types"], &types))
	}
	for name, text := range sections {
		if slices.Contains([]string{"types", "entryPoints", "specialization_constants"}, name) {
			continue
		}
		var resources []crossResource
		require.NoError(t, json.Unmarshal(text, &resources))
		for _, r := range resources {
			switch {
			case name == "inputs" || name == "outputs":
				if r.Location != nil {
					facts = append(facts, fmt.Sprint(name, " ", *r.Location))
				}
			case name == "push_constants":
				facts = append(facts, fmt.Sprint("push ", types.offsets(r.Type)))
			case r.Set != nil && r.Binding != nil:
				facts = append(facts, fmt.Sprint(*r.Set, *r.Binding, types.offsets(r.Type)))
			}
		}
	}
	return facts
}

func ownFacts(m *reflect.Module, listed []spv.ID) (facts []string) {
	for _, v := range m.Variables {
		var offsets []int64
		for _, member := range v.Members {
			if member.Offset.Known {
				offsets = append(offsets, member.Offset.V)
			}
		}
		switch b := v.Binding; {
		case m.Version >= 0x10400 && !slices.Contains(listed, v.ID): // spirv-cross leaves it out
		case v.StorageClass == spv.StorageClassPushConstant:
			facts = append(facts, fmt.Sprint("push ", offsets))
		case b != nil && b.Set.Known && b.Binding.Known:
			facts = append(facts, fmt.Sprint(b.Set.V, b.Binding.V, offsets))
		}
	}
	for _, v := range m.EntryPoints[0].Interface {
		if v.Path == "" && v.Location.Known {
			facts = append(facts, fmt.Sprint(v.Direction(), "puts ", v.Location.V))
		}
	}
	return facts
}

func TestReflectionAgreesWithSPIRVCross(t *testing.T) {
	spvtest.EachOutsideModule(t, func(t *testing.T, path string) {
		m := reflected(t, spvtest.Read(t, path))
		report, err := exec.Command(spvtest.Peer(t, "spirv-cross"), path, "--reflect").Output()
		if err != nil {
			assert.Contains(t, m.Capabilities, spv.CapabilityUntypedPointersKHR, "%s: spirv-cross refuses it, and not for being too new", path)
			return
		}
		i := slices.IndexFunc(m.Instructions, func(in spv.Instruction) bool { return in.Opcode == spv.OpEntryPoint })
		assert.ElementsMatch(t, crossFacts(t, report), ownFacts(m, m.Instructions[i].Typed().(spv.InstEntryPoint).Interface), path)
	})
}
