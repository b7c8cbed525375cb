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
		image := b.ValueType(spv.As[spv.InstImageRead](b.in).Image).Image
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
	b.connectAll(b.list(b.value(spv.As[spv.InstGroupNonUniformShuffle](b.in).InvocationId)), shuffled)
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
