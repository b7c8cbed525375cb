package tables

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/source"
	spv "github.com/spvdb/spvdb/spvparse"
)

// defineFlow is [rel.Define] for rows that come from the control flow.
func defineFlow[T any](r rel.Relation, items func(*flow.Program) []T, fields ...rel.Field[T]) *rel.Relation {
	r.Storage = rel.OnDemand
	return rel.Define(r, func(u *analysis.Unit) ([]T, error) {
		p, err := u.Flow()
		if err != nil {
			return nil, err
		}
		return items(p), nil
	}, fields...)
}

func labelOf(b *flow.Block) spv.ID {
	if b == nil {
		return 0
	}
	return b.ID
}

func headerOf(l *flow.Loop) spv.ID {
	if l == nil {
		return 0
	}
	return l.Header.ID
}

const divergentDoc = "Neighbouring invocations can disagree about getting there, from some entry point. Neighbours are a quad in " +
	"a fragment shader, a workgroup in a stage that has one, and a subgroup elsewhere. NULL in a function that no entry point calls."

// statement is an instruction of a function.
type statement struct {
	*spv.Instruction
	function *flow.Function
	block    *flow.Block // nil for those that open and close the function
}

func statementsOf(p *flow.Program) []statement {
	count := 0
	for _, f := range p.Functions {
		count += len(f.Body)
	}
	list := make([]statement, 0, count)
	for _, f := range p.Functions {
		for i := range f.Body {
			if in := &f.Body[i]; !p.IsDebug(in) {
				list = append(list, statement{in, f, p.BlockAt(in.Position())})
			}
		}
	}
	return list
}

func (s statement) loop() *flow.Loop {
	if s.block == nil {
		return nil
	}
	return s.block.Loop
}

func (s statement) loopDepth() int {
	if s.block == nil {
		return 0
	}
	return s.block.LoopDepth()
}

type (
	placed        = rel.With[statement, *source.Map]
	inCallContext = rel.With[statement, []flow.CallContext]
)

func callContextsOf(u *analysis.Unit) ([]flow.CallContext, error) {
	p, err := u.Flow()
	if err != nil {
		return nil, err
	}
	return p.CallContexts(), nil
}

var code = defineFlow(rel.Relation{
	Name: "code", Key: []string{"position"}, Typical: 150, Bulky: true,
	Doc:     "One row per instruction of a function, from OpFunction to OpFunctionEnd, debug ones aside.",
	Example: "SELECT path, opcode, source_line FROM files JOIN code USING (module_id) WHERE loop_depth > 0 AND opcode = 'OpLoad' LIMIT 5",
}, statementsOf,
	rel.Int("position", "As in `instructions`.", func(s statement) int { return s.Position() }),
	rel.OpcodeNumber("Such as `OpFAdd`.", func(s statement) spv.Opcode { return s.Opcode }),
	rel.Word("ext_op", "The extended instruction, such as `Sqrt`.", func(s statement) string {
		if ext, ok := s.ExtInst(); ok {
			return ext.String()
		}
		return ""
	}),
	rel.ID("result_id", "The id that it defines.", func(s statement) spv.ID { return s.Result }),
	rel.ID("type_id", "Its result type.", func(s statement) spv.ID { return s.Type }),
	rel.ID("function_id", "The function that holds it.", func(s statement) spv.ID { return s.function.ID }),
	rel.ID("block_id", "The block that holds it. NULL for OpFunction, its parameters and OpFunctionEnd.",
		func(s statement) spv.ID { return labelOf(s.block) }),
	rel.Int("loop_depth", "How many loops of its function are around it.", statement.loopDepth),
	rel.Lazy((*analysis.Unit).Uniformity, rel.MaybeBool("divergent", divergentDoc,
		func(s rel.With[statement, *flow.Uniformity]) maybe.Value[bool] {
			return s.Analysis.Splits(s.Item.function, s.Item.Position())
		})),
	rel.Lazy((*analysis.Unit).Source, rel.Text("source_file", "As in `source_lines`.", func(s placed) string {
		return s.Analysis.At(s.Item.Position()).File
	})),
	rel.Lazy((*analysis.Unit).Source, rel.MaybeInt("source_line", "As in `source_lines`.", func(s placed) maybe.Int {
		place := s.Analysis.At(s.Item.Position())
		return maybe.If(int64(place.Line), place.Known())
	})),
	rel.ID("loop_id", "The innermost loop around it in its function.", func(s statement) spv.ID { return headerOf(s.loop()) }),
	rel.Word("work", "The column of `entry_point_costs` that counts it, such as `samples` or `discards`, if one does.",
		func(s statement) string {
			if kind := flow.WorkOf(s.Instruction); kind != flow.Instructions {
				return kind.String()
			}
			return ""
		}),
	rel.Lazy(callContextsOf, rel.Int("total_loop_depth", "`loop_depth`, plus that of the deepest chain of calls that leads to it.",
		func(s inCallContext) int { return s.Analysis[s.Item.function.Index].LoopDepth + s.Item.loopDepth() })),
	rel.Lazy(callContextsOf, rel.MaybeInt("copies", "How often it would appear if every entry point's calls were expanded.",
		func(s inCallContext) maybe.Int { return s.Analysis[s.Item.function.Index].Copies })),
	rel.Lazy((*analysis.Unit).DependentReads, rel.MaybeInt("waits_for",
		"The position of a sample, gather or fetch that one of its operands is computed from, through variables and calls.",
		func(s rel.With[statement, *flow.DependentReads]) maybe.Int { return s.Analysis.For(s.Item.Instruction) })),
)

type basicBlock struct {
	*flow.Block
	program *flow.Program
}

func basicBlocksOf(p *flow.Program) (list []basicBlock) {
	for _, f := range p.Functions {
		for _, b := range f.Blocks {
			list = append(list, basicBlock{b, p})
		}
	}
	return list
}

func (b basicBlock) instructionCount() (n int) {
	for i := range b.Code {
		if !b.program.IsDebug(&b.Code[i]) {
			n++
		}
	}
	return n
}

var basicBlocks = defineFlow(rel.Relation{
	Name: "basic_blocks", Doc: "One row per basic block.", Key: []string{"block_id"}, Typical: 20,
	Example: "SELECT terminator, count(*) AS blocks, sum(divergent) AS divergent FROM basic_blocks GROUP BY terminator",
}, basicBlocksOf,
	rel.ID("function_id", "The function that holds it.", func(b basicBlock) spv.ID { return b.Function.ID }),
	rel.ID("block_id", "Its label.", func(b basicBlock) spv.ID { return b.ID }),
	rel.Int("position", "Of its OpLabel.", basicBlock.Position),
	rel.Int("instruction_count", "Its rows in `code`, from its label to its terminator.", basicBlock.instructionCount),
	rel.Enum("terminator", "Such as `OpBranch` or `OpKill`.", func(b basicBlock) spv.Opcode { return b.Terminator().Opcode }),
	rel.Bool("reachable", "A path of `edges` leads to it from its function's first block.",
		func(b basicBlock) bool { return b.Reachable }),
	rel.ID("dominator_id", "Its immediate dominator. NULL for a function's first block, and for an unreachable one.",
		func(b basicBlock) spv.ID { return labelOf(b.Dominator) }),
	rel.ID("loop_id", "The innermost loop around it.", func(b basicBlock) spv.ID { return headerOf(b.Loop) }),
	rel.Lazy((*analysis.Unit).Uniformity, rel.MaybeBool("divergent", divergentDoc,
		func(b rel.With[basicBlock, *flow.Uniformity]) maybe.Value[bool] {
			return b.Analysis.Splits(b.Item.Function, b.Item.Position())
		})),
)

type blockEdge struct{ from, to *flow.Block }

func edgesOf(p *flow.Program) (list []blockEdge) {
	for _, b := range basicBlocksOf(p) {
		for _, successor := range b.Successors {
			list = append(list, blockEdge{b.Block, successor})
		}
	}
	return list
}

var edges = defineFlow(rel.Relation{
	Name: "edges", Key: []string{"block_id", "successor_id"}, Typical: 25,
	Doc:     "One row per distinct pair of a block and one that it can branch to.",
	Example: "SELECT module_id, block_id, count(*) AS ways FROM edges GROUP BY module_id, block_id ORDER BY ways DESC LIMIT 5",
}, edgesOf,
	rel.ID("function_id", "The function that holds both.", func(e blockEdge) spv.ID { return e.from.Function.ID }),
	rel.ID("block_id", "The block that branches.", func(e blockEdge) spv.ID { return e.from.ID }),
	rel.ID("successor_id", "The block that it branches to.", func(e blockEdge) spv.ID { return e.to.ID }),
	rel.Bool("is_back_edge", "It leads to the header of a loop that it is in.",
		func(e blockEdge) bool { return e.from.IsBackEdge(e.to) }),
)

type loop = *flow.Loop

func loopsOf(p *flow.Program) (list []loop) {
	for _, f := range p.Functions {
		list = append(list, f.Loops...)
	}
	slices.SortFunc(list, func(a, b loop) int { return a.Header.Position() - b.Header.Position() })
	return list
}

var loops = defineFlow(rel.Relation{
	Name: "loops", Key: []string{"loop_id"}, Typical: 1,
	Doc: "One row per loop. In a shader that is what an OpLoopMerge declares, with the blocks that break out of it. " +
		"In unstructured code it is a cycle.",
	Example: "SELECT path, depth, trip_count FROM files JOIN loops USING (module_id) ORDER BY trip_count DESC LIMIT 5",
}, loopsOf,
	rel.ID("function_id", "The function that holds it.", func(l loop) spv.ID { return l.Header.Function.ID }),
	rel.ID("loop_id", "Its header block.", headerOf),
	rel.ID("parent_loop_id", "The loop around it.", func(l loop) spv.ID { return headerOf(l.Parent) }),
	rel.Int("depth", "1 for an outermost loop of its function.", func(l loop) int { return l.Depth }),
	rel.ID("merge_id", "The block that follows it, if it declares one.", func(l loop) spv.ID { return labelOf(l.Merge) }),
	rel.Lazy((*analysis.Unit).Memory, rel.MaybeInt("trip_count",
		"How often its body runs. NULL unless that is certain: an integer counter, constant bounds and no other way out.",
		func(l rel.With[loop, *flow.Memory]) maybe.Int { return l.Analysis.TripCount(l.Item) })),
)

type idUse struct {
	in      *spv.Instruction
	id      spv.ID
	ordinal int32
}

func usesOf(m *spv.Module) []idUse {
	list := make([]idUse, 0, 2*len(m.Instructions))
	for position := range m.Instructions {
		in := &m.Instructions[position]
		operands := in.Operands()
		for ordinal := operands.Len() - in.Arguments().Len(); ordinal < operands.Len(); ordinal++ {
			if op := operands.At(ordinal); op.Kind().IsID() {
				list = append(list, idUse{in, op.ID(), int32(ordinal)})
			}
		}
	}
	return list
}

var uses = rel.DefineParsed(rel.Relation{
	Name: "uses", Storage: rel.OnDemand, Key: []string{"position", "ordinal"}, Typical: 300, Bulky: true,
	Doc: "One row per id operand of any instruction, its result and result type aside.",
	Example: "SELECT v.name, count(*) AS loads FROM variables v " +
		"JOIN uses u ON u.module_id = v.module_id AND u.id = v.variable_id WHERE u.opcode = 'OpLoad' GROUP BY v.name",
}, usesOf,
	rel.ID("id", "The id that is used.", func(u idUse) spv.ID { return u.id }),
	rel.Int("position", "Of the instruction that uses it.", func(u idUse) int { return u.in.Position() }),
	rel.OpcodeNumber("Of that instruction.", func(u idUse) spv.Opcode { return u.in.Opcode }),
	rel.Int("ordinal", "As in `operands`, which counts the result and its type.", func(u idUse) int32 { return u.ordinal }),
	rel.ID("result_id", "The id that the instruction defines.", func(u idUse) spv.ID { return u.in.Result }),
)
