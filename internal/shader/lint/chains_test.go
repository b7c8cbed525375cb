package lint_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

type chainForm struct {
	opcode           spv.Opcode
	untyped, element bool
}

var otherChainForms = []chainForm{
	{spv.OpInBoundsAccessChain, false, false},
	{spv.OpPtrAccessChain, false, true},
	{spv.OpInBoundsPtrAccessChain, false, true},
	{spv.OpUntypedAccessChainKHR, true, false},
	{spv.OpUntypedInBoundsAccessChainKHR, true, false},
	{spv.OpUntypedPtrAccessChainKHR, true, true},
	{spv.OpUntypedInBoundsPtrAccessChainKHR, true, true},
}

func encode(op spv.Opcode, operands ...spv.ID) []uint32 {
	words := []uint32{uint32(1+len(operands))<<16 | uint32(op)}
	for _, operand := range operands {
		words = append(words, uint32(operand))
	}
	return words
}

// withChains returns the module with every OpAccessChain in another form. No id changes.
func withChains(m *reflect.Module, form chainForm) []byte {
	const headerWords, boundWord = 5, 3
	integer, zero, next := spv.ID(m.Bound), spv.ID(m.Bound+1), spv.ID(m.Bound+2)
	added := slices.Concat(encode(spv.OpTypeInt, integer, 32, 0), encode(spv.OpConstantNull, integer, zero))
	untypedPointers := map[spv.StorageClass]spv.ID{}
	declarations, code := slices.Clone(m.Words()[:headerWords]), []uint32{}
	for i := range m.Instructions {
		in := &m.Instructions[i]
		switch {
		case i < m.Functions[0].Body[0].Position():
			declarations = append(declarations, in.Words()...)
		case in.Opcode != spv.OpAccessChain:
			code = append(code, in.Words()...)
		default:
			chain := spv.As[spv.InstAccessChain](in)
			operands := []spv.ID{chain.ResultType, chain.Result, chain.Base}
			if form.untyped {
				class := m.Type(chain.ResultType).StorageClass.V
				if untypedPointers[class] == 0 {
					untypedPointers[class], next = next, next+1
					added = append(added, encode(spv.OpTypeUntypedPointerKHR, untypedPointers[class], spv.ID(class))...)
				}
				operands = []spv.ID{untypedPointers[class], chain.Result, m.Pointee(chain.Base).ID, chain.Base}
			}
			if form.element {
				operands = append(operands, zero)
			}
			code = append(code, encode(form.opcode, append(operands, chain.Indexes...)...)...)
		}
	}
	declarations[boundWord] = uint32(next)
	return spvtest.Bytes(slices.Concat(declarations, added, code), binary.LittleEndian)
}

func describeHazards(t *testing.T, module []byte) (list []string) {
	for _, h := range hazardsOf(t, module) {
		list = append(list, fmt.Sprint(h.Rule.Name, " ", h.Severity, " ", h.SourceLine, " ", h.Message))
	}
	return list
}

func TestHazardsDoNotChangeWithTheFormOfAChain(t *testing.T) {
	compared := 0
	for _, path := range spvtest.Modules(t, "testdata", 1) {
		module := spvtest.Read(t, path)
		m, want := reflectionOf(t, module), describeHazards(t, module)
		for _, form := range otherChainForms {
			assert.Equal(t, want, describeHazards(t, withChains(m, form)), "%s with %v", path, form.opcode)
		}
		compared += len(want)
	}
	require.Greater(t, compared, 200)
}

func TestChainsThatLeaveTheirPlace(t *testing.T) {
	declarations := spvtest.Declare("sink", "Workgroup", "u32") + spvtest.Declare("four", "Private", "array<u32,4>") + `
		%any = OpTypeUntypedPointerKHR Private; %first = OpAccessChain %ptr<Private,u32> %four %u32(0)
		%second = OpAccessChain %ptr<Private,u32> %four %u32(1)
		`
	const useSecond = "\n%read = OpLoad %u32 %second; OpStore %sink %read"
	for name, c := range map[string]struct {
		code string
		want []string
	}{
		"in place": {
			"%p = OpUntypedAccessChainKHR %any %array<u32,4> %four %u32(0); OpStore %p %u32(1)" + useSecond,
			[]string{"uninitialized-read"},
		},
		"a wider store": {
			"%p = OpUntypedAccessChainKHR %any %array<u32,4> %four %u32(0); OpStore %p %u64(1)" + useSecond, nil,
		},
		"another base type": {
			"%p = OpUntypedAccessChainKHR %any %array<u64,2> %four %u32(0); OpStore %p %u64(1)" + useSecond, nil,
		},
		"an element": {"%p = OpPtrAccessChain %ptr<Private,u32> %first %u32(1); OpStore %p %u32(1)" + useSecond, nil},
		"within the base type, and past the variable's length": {
			"%p = OpUntypedAccessChainKHR %any %array<u8,16> %four %u32(9); OpStore %p %u8(1)", nil,
		},
		"past the base type": {
			"%p = OpUntypedAccessChainKHR %any %array<u64,2> %four %u32(3); OpStore %p %u64(1)", []string{"out-of-bounds"},
		},
		"an untyped variable": {
			"%v = OpUntypedVariableKHR %any Private %array<u32,4>\n" +
				"%p = OpUntypedAccessChainKHR %any %array<u32,4> %v %u32(9); OpStore %p %u32(1)", []string{"out-of-bounds"},
		},
		"a kernel's pointer past the end": {
			"OpMemoryModel Physical64 OpenCL; %p = OpInBoundsPtrAccessChain %ptr<Private,u32> %four %u32(0) %u32(4)\n" +
				"%end = OpConvertPtrToU %u32 %p; OpStore %sink %end", nil,
		},
	} {
		var rules []string
		for _, h := range hazardsOf(t, spvtest.Compute(declarations, c.code)) {
			rules = append(rules, h.Rule.Name)
		}
		assert.Equal(t, c.want, rules, name)
	}
}
