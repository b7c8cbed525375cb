package flow

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// source is a node in which invocations can differ although nothing that it depends on does.
type source struct {
	node      nodeID
	scopes    channels          // 0 for a scalar of an input, where they depend on the stage
	variable  *reflect.Variable // nil for the result of an instruction
	member    *reflect.Field
	component int
}

func (s *source) has(kind spv.Decoration) bool {
	return s.variable.Decorations.Has(kind) || s.member != nil && s.member.Decorations.Has(kind)
}

func (s *source) builtIn() maybe.Value[spv.BuiltIn] {
	switch {
	case s.variable == nil:
		return maybe.Value[spv.BuiltIn]{}
	case s.member != nil:
		return s.member.Decorations.BuiltIn()
	}
	return s.variable.Decorations.BuiltIn()
}

const perPrimitive = inSubgroup | inWorkgroup // a quad is of one primitive, and a subgroup need not be

// variesIn returns the scopes within which the source can differ. It is none where that is not known.
func (s *source) variesIn(e *reflect.EntryPoint) channels {
	if localSize(e, 0)*localSize(e, 1)*localSize(e, 2) == 1 {
		return 0
	}
	if s.scopes != 0 {
		return s.scopes
	}
	if builtIn := s.builtIn(); builtIn.Known {
		return builtInVariesIn(builtIn.V, s.component, e)
	}
	if e.Is(spv.ExecutionModelFragment) {
		if s.has(spv.DecorationFlat) || s.has(spv.DecorationPerPrimitiveEXT) || s.has(spv.DecorationPerVertexKHR) {
			return perPrimitive
		}
		return anyScope
	}
	return ofVertexInputs(e)
}

// ofVertexInputs is where the data of a vertex varies. A tessellation control shader's workgroup is
// one patch, all of whose invocations see the same vertices.
func ofVertexInputs(e *reflect.EntryPoint) channels {
	if e.Is(spv.ExecutionModelTessellationControl) {
		return inSubgroup
	}
	return anyScope
}

// localSize returns the size of the workgroup along an axis, or 0 if it is not certain.
func localSize(e *reflect.EntryPoint, axis int) int64 {
	if axis >= len(e.LocalSize) || e.LocalSize[axis].V > 1<<20 {
		return 0
	}
	if e.LocalSizeIsDefault && (axis == 0 || e.LocalSize[axis].V > 1) {
		return 0 // it is the first axis that is usually left to specialization
	}
	return e.LocalSize[axis].V
}

// builtInVariesIn follows the Vulkan specification's chapter Built-In Variables.
func builtInVariesIn(builtIn spv.BuiltIn, component int, e *reflect.EntryPoint) channels {
	switch builtIn {
	case spv.BuiltInLocalInvocationId, spv.BuiltInGlobalInvocationId:
		if localSize(e, component) == 1 {
			return 0
		}
		return anyScope
	case spv.BuiltInSubgroupId:
		return inWorkgroup
	case spv.BuiltInPrimitiveId, spv.BuiltInLayer, spv.BuiltInViewportIndex, spv.BuiltInFrontFacing,
		spv.BuiltInTessLevelOuter, spv.BuiltInTessLevelInner, spv.BuiltInShadingRateKHR, spv.BuiltInSampleId,
		spv.BuiltInSamplePosition:
		if e.Is(spv.ExecutionModelFragment) {
			return perPrimitive
		}
		return ofVertexInputs(e)
	case spv.BuiltInPosition, spv.BuiltInPointSize, spv.BuiltInClipDistance, spv.BuiltInCullDistance:
		return ofVertexInputs(e)
	case spv.BuiltInVertexId, spv.BuiltInInstanceId, spv.BuiltInVertexIndex, spv.BuiltInInstanceIndex,
		spv.BuiltInInvocationId, spv.BuiltInTessCoord,
		spv.BuiltInFragCoord, spv.BuiltInPointCoord, spv.BuiltInSampleMask, spv.BuiltInHelperInvocation,
		spv.BuiltInFullyCoveredEXT, spv.BuiltInBaryCoordKHR, spv.BuiltInBaryCoordNoPerspKHR,
		spv.BuiltInLocalInvocationIndex, spv.BuiltInGlobalLinearId, spv.BuiltInSubgroupLocalInvocationId,
		spv.BuiltInSubgroupEqMask, spv.BuiltInSubgroupGeMask, spv.BuiltInSubgroupGtMask, spv.BuiltInSubgroupLeMask,
		spv.BuiltInSubgroupLtMask,
		spv.BuiltInLaunchIdKHR, spv.BuiltInWorldRayOriginKHR, spv.BuiltInWorldRayDirectionKHR,
		spv.BuiltInObjectRayOriginKHR, spv.BuiltInObjectRayDirectionKHR, spv.BuiltInRayTmaxKHR, spv.BuiltInHitTNV,
		spv.BuiltInInstanceCustomIndexKHR, spv.BuiltInRayGeometryIndexKHR, spv.BuiltInHitKindKHR,
		spv.BuiltInObjectToWorldKHR, spv.BuiltInWorldToObjectKHR, spv.BuiltInHitTriangleVertexPositionsKHR:
		return anyScope
	}
	return 0
}

// isPerInvocation reports whether each invocation gets its own content in this storage from another stage.
func isPerInvocation(class spv.StorageClass) bool {
	switch class {
	case spv.StorageClassRayPayloadKHR, spv.StorageClassIncomingRayPayloadKHR, spv.StorageClassHitAttributeKHR,
		spv.StorageClassCallableDataKHR, spv.StorageClassIncomingCallableDataKHR, spv.StorageClassTileImageEXT:
		return true
	}
	return false
}

// noteSource records n as a source if the instruction at hand gives each invocation its own result.
// A plain or atomic load is as uniform as its address: whether a write races with it cannot be told.
func (b *builder) noteSource(n nodeID) {
	varies := false
	switch op := b.in.Opcode; op {
	case spv.OpAtomicLoad:
	case spv.OpIsHelperInvocationEXT, spv.OpDepthAttachmentReadEXT, spv.OpStencilAttachmentReadEXT:
		varies = true
	case spv.OpImageRead:
		image := b.ValueType(Argument(b.in, 0)).Image
		varies = image != nil && image.Dim == spv.DimSubpassData
	default:
		varies = op.Class() == spv.ClassAtomic && b.in.Result != 0
	}
	if varies {
		b.sources = append(b.sources, source{node: n, scopes: anyScope})
	}
}

// acrossInvocations returns the node of a group or subgroup operation.
func (b *builder) acrossInvocations() nodeID {
	n := b.fromOperands()
	group := inQuad | inSubgroup
	operands := b.in.Arguments()
	if operands.Len() > 0 && operands.At(0).Kind() == spv.KindIdScope {
		if b.Integer(operands.At(0).ID()) == maybe.Number(spv.ScopeWorkgroup) {
			group = anyScope
		}
	}
	agreed, varies := agreement(b.in, group)
	b.nodes[n].admits &^= agreed
	if varies {
		b.sources = append(b.sources, source{node: n, scopes: anyScope})
	}
	if b.in.Opcode != spv.OpGroupNonUniformShuffle {
		return n
	}
	// All get the same if all ask for the same lane.
	shuffled := b.addNode(b.computed())
	b.connect(n, shuffled)
	b.connectAll(b.list(b.value(b.in.Typed().(spv.InstGroupNonUniformShuffle).InvocationId)), shuffled)
	return shuffled
}

// agreement returns the scopes within which a group operation gives all the same result whatever its
// operands, and whether it can give each a different one even if they are uniform.
func agreement(in *spv.Instruction, group channels) (agreed channels, varies bool) {
	for op := range in.Arguments().All() {
		if op.Kind() != spv.KindGroupOperation {
			continue
		}
		switch operation := spv.GroupOperation(op.Word()); {
		case operation == spv.GroupOperationInclusiveScan || operation == spv.GroupOperationExclusiveScan:
			return 0, true
		case operation == spv.GroupOperationClusteredReduce:
			return inQuad, false
		case operation == spv.GroupOperationReduce && in.Opcode != spv.OpGroupNonUniformBallotBitCount:
			return group, false
		}
	}
	switch in.Opcode {
	case spv.OpGroupNonUniformElect, spv.OpGroupNonUniformInverseBallot:
		return 0, true
	case spv.OpGroupNonUniformQuadBroadcast, spv.OpGroupNonUniformQuadAllKHR, spv.OpGroupNonUniformQuadAnyKHR:
		return inQuad, false
	case spv.OpGroupNonUniformAll, spv.OpGroupNonUniformAny, spv.OpGroupNonUniformAllEqual, spv.OpGroupNonUniformBallot,
		spv.OpGroupNonUniformBroadcast, spv.OpGroupNonUniformBroadcastFirst, spv.OpGroupNonUniformShuffle,
		spv.OpGroupAll, spv.OpGroupAny, spv.OpGroupBroadcast,
		spv.OpSubgroupAllKHR, spv.OpSubgroupAnyKHR, spv.OpSubgroupAllEqualKHR, spv.OpSubgroupBallotKHR,
		spv.OpSubgroupFirstInvocationKHR, spv.OpSubgroupReadInvocationKHR:
		return group, false
	}
	return 0, false
}

// settled returns the scopes within which one scalar of the result at hand is uniform although its
// operands are not, as gl_GlobalInvocationID.x / 64 is in a workgroup of 64.
func (b *builder) settled(component int) channels {
	switch b.in.Opcode {
	case spv.OpDPdxCoarse, spv.OpDPdyCoarse, spv.OpFwidthCoarse:
		return inQuad
	case spv.OpISub:
		left, right := b.inputAt(0, component), b.inputAt(1, component)
		if left.is(spv.BuiltInGlobalInvocationId) && right.is(spv.BuiltInLocalInvocationId) && left.component == right.component {
			return anyScope
		}
	case spv.OpUDiv, spv.OpSDiv:
		if b.inputAt(1, component).is(spv.BuiltInSubgroupSize) {
			return inQuad | inSubgroup // as meant, though nothing promises it
		}
		return b.splitsAt(0, component, func(bound int64) int64 { return bound })
	case spv.OpShiftRightLogical, spv.OpShiftRightArithmetic:
		return b.splitsAt(0, component, func(bits int64) int64 { return 1 << (bits & 31) })
	case spv.OpULessThan, spv.OpSLessThan, spv.OpUGreaterThanEqual, spv.OpSGreaterThanEqual:
		return b.splitsAt(0, component, func(bound int64) int64 { return bound }) |
			b.splitsAt(1, component, func(bound int64) int64 { return bound + 1 })
	case spv.OpULessThanEqual, spv.OpSLessThanEqual, spv.OpUGreaterThan, spv.OpSGreaterThan:
		return b.splitsAt(0, component, func(bound int64) int64 { return bound + 1 }) |
			b.splitsAt(1, component, func(bound int64) int64 { return bound })
	}
	return 0
}

func (s *source) is(builtIn spv.BuiltIn) bool { return s != nil && s.builtIn() == maybe.Of(builtIn) }

// inputAt returns the scalar of an input that one scalar of an operand is a copy of, or nil.
func (b *builder) inputAt(operand, component int) *source {
	leaves := b.list(b.value(Argument(b.in, operand)))
	n := &b.nodes[leaves[min(component, len(leaves)-1)]]
	if n.kind != variableNode || n.link == 0 {
		return nil
	}
	return &b.sources[n.link-1]
}

// splitsAt returns every scope if one operand is an invocation's index, and the result changes only
// where one workgroup's indexes end. boundary says where it changes, given the other operand.
func (b *builder) splitsAt(operand, component int, boundary func(int64) int64) channels {
	index := b.inputAt(operand, component)
	if index == nil || len(b.EntryPoints) != 1 {
		return 0
	}
	other := Value{ID: Argument(b.in, 1-operand)}
	if b.ValueType(other.ID).IsVector() {
		other.Path = []int64{int64(component)}
	}
	fuel := patience
	constant, known := b.fold(other, &fuel)
	e, at := b.EntryPoints[0], boundary(int64(constant))
	size := localSize(e, index.component)
	if index.is(spv.BuiltInLocalInvocationIndex) {
		size *= localSize(e, 1) * localSize(e, 2)
	}
	switch {
	case !known || size == 0:
	case index.is(spv.BuiltInGlobalInvocationId) && at%size == 0:
		return anyScope
	case (index.is(spv.BuiltInLocalInvocationId) || index.is(spv.BuiltInLocalInvocationIndex)) && (at >= size || at == 0):
		return anyScope
	}
	return 0
}
