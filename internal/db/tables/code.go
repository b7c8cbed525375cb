package tables

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

type instruction struct {
	*spv.Instruction
	function spv.ID
}

func instructionsOf(m *spv.Module) []instruction {
	list := make([]instruction, len(m.Instructions))
	var function spv.ID
	for i := range list {
		in := &m.Instructions[i]
		if in.Opcode == spv.OpFunction {
			function = in.Result
		}
		if list[i] = (instruction{in, function}); in.Opcode == spv.OpFunctionEnd {
			function = 0
		}
	}
	return list
}

var extended = []spv.Opcode{spv.OpExtInst, spv.OpExtInstWithForwardRefsKHR}

var instructions = rel.DefineParsed(rel.Relation{
	Name: "instructions", Storage: rel.UnlessLean, Packed: true, Key: []string{"opcode", "result_id", "position"}, Typical: 1000,
	Doc:     "One row per instruction. Order by `position` to read them as code.",
	Example: "SELECT u.module_id, u.position, d.opcode AS made_by FROM instructions u JOIN instructions d ON d.module_id = u.module_id AND d.result_id = u.operands->>0 WHERE u.opcode = 'OpBranchConditional' LIMIT 5",
}, instructionsOf,
	rel.Position[instruction]("position", "Counted from 0 within the module."),
	rel.OpcodeNumber("Such as `OpFAdd`.", func(in instruction) spv.Opcode { return in.Opcode }),
	rel.ID("result_id", "The id that it defines.", func(in instruction) spv.ID { return in.Result }),
	rel.ID("type_id", "Its result type.", func(in instruction) spv.ID { return in.Type }),
	rel.ID("function_id", "The function that holds it.", func(in instruction) spv.ID { return in.function }),
	rel.Word("ext_set", "The set of an OpExtInst.", func(in instruction) string {
		ext, _ := in.ExtInst()
		return ext.Set
	}).Computed("(SELECT ext_set FROM imports i WHERE i.module_id = t.module_id AND i.import_id = ('[' || t.operands || ']')->>0)", extended...),
	rel.Word("ext_op", "The extended instruction, such as `Sqrt`.", func(in instruction) string {
		if ext, ok := in.ExtInst(); ok {
			return ext.String()
		}
		return ""
	}).Computed("('[' || t.operands || ']')->>1", extended...),
	rel.JSON("operands", "What follows the result type and id: ids and numbers as numbers (text where JSON or SQLite cannot hold one), enums by name, masks as `Bias|ConstOffset`, strings as strings. "+
		"An OpExtInst has its set at 0 and its name at 1, so its own operands start at 2.",
		func(in instruction) string { return operandsJSON(in.Arguments()) }),
)

type opcodeCount struct {
	opcode spv.Opcode
	n      int
}

func countOpcodes(m *spv.Module) (counts []opcodeCount) {
	for i := range m.Instructions {
		op := m.Instructions[i].Opcode
		at, found := slices.BinarySearchFunc(counts, op, func(c opcodeCount, op spv.Opcode) int { return cmp.Compare(c.opcode, op) })
		if !found {
			counts = slices.Insert(counts, at, opcodeCount{opcode: op})
		}
		counts[at].n++
	}
	return counts
}

var opcodeCounts = rel.DefineParsed(rel.Relation{
	Name: "opcode_counts", Doc: "One row per opcode in a module. The quick way to count instructions.", Storage: rel.UnlessLean, Packed: true, Key: []string{"opcode"}, Typical: 30,
	Example: "SELECT opcode, sum(n) AS total FROM opcode_counts GROUP BY opcode ORDER BY total DESC LIMIT 5",
	Indexes: []rel.Index{{Columns: []string{"opcode", "module_id", "n"}, Matches: []int{4000, 1, 1}}},
}, countOpcodes,
	rel.OpcodeNumber("Such as `OpFAdd`.", func(c opcodeCount) spv.Opcode { return c.opcode }),
	rel.Int("n", "How often it occurs.", func(c opcodeCount) int { return c.n }),
)

type operand struct {
	spv.Operand
	position, ordinal int32
}

var operands = rel.DefineParsed(rel.Relation{
	Name: "operands", Storage: rel.OnDemand, Typical: 800,
	Doc:     "One row per operand, the result type and result id included. Each half of a pair, and each parameter of an enum or mask, is an operand.",
	Example: "SELECT i.opcode, count(*) AS n FROM instructions i JOIN operands o USING (module_id, position) WHERE o.name = 'Pointer' GROUP BY i.opcode",
}, func(m *spv.Module) []operand {
	list := make([]operand, 0, len(m.Words())-len(m.Instructions))
	for position := range m.Instructions {
		ops := m.Instructions[position].Operands()
		for ordinal := range ops.Len() {
			list = append(list, operand{ops.At(ordinal), int32(position), int32(ordinal)})
		}
	}
	return list
},
	rel.Int("position", "Of its instruction.", func(op operand) int { return int(op.position) }),
	rel.Int("ordinal", "Counted from 0 within the instruction.", func(op operand) int { return int(op.ordinal) }),
	rel.Word("name", "As the grammar names it, such as `Pointer`. NULL where it gives no name.", operand.Name),
	rel.Enum("kind", "Such as `IdRef` or `StorageClass`; `Unknown` for a raw word.", operand.Kind),
	rel.Bool("is_id", "`value` is an id.", func(op operand) bool { return op.Kind().IsID() }),
	rel.Value("value", rel.Mixed, "A number as in `constants`, an enum's name, or a string.", func(op operand) rel.Cell { return operandCell(op.Operand) }),
)

type function = *reflect.Function

func functionsOf(m module) []function { return m.Functions }

var functions = rel.DefineReflected(rel.Relation{
	Name: "functions", Doc: "One row per function.", Storage: rel.UnlessLean, Key: []string{"function_id"}, Typical: 2,
	Example: "SELECT path, name, instruction_count, loop_count FROM files JOIN functions USING (module_id) ORDER BY instruction_count DESC LIMIT 5",
}, functionsOf,
	rel.ID("function_id", "Its id.", func(f function) spv.ID { return f.ID }),
	rel.Text("name", "Debug name, or else the name that it links by.", func(f function) string { return cmp.Or(f.Name, f.LinkName) }),
	rel.Int("instruction_count", "From OpFunction to OpFunctionEnd.", func(f function) int { return len(f.Body) }),
	rel.Int("block_count", "0 for an import.", func(f function) int { return f.Blocks }),
	rel.Int("loop_count", "Structured loops.", func(f function) int { return f.Loops }),
	rel.MaybeEnum("linkage", "`Import`, `Export` and so on. NULL for a private function.", func(f function) maybe.Value[spv.LinkageType] { return f.Linkage }),
	rel.Text("link_name", "The name that it is imported or exported by.", func(f function) string { return f.LinkName }),
)

type call = *pair[function, spv.ID]

var calls = rel.DefineReflected(rel.Relation{
	Name: "calls", Doc: "One row per caller and callee.", Storage: rel.UnlessLean, Key: []string{"function_id", "callee_id"}, Typical: 2,
	Example: "SELECT f.name, count(*) AS callers FROM calls c JOIN functions f ON f.module_id = c.module_id AND f.function_id = c.callee_id GROUP BY f.name",
}, func(m module) []call { return flatten(functionsOf(m), func(f function) []spv.ID { return f.Callees }) },
	rel.ID("function_id", "The caller.", func(c call) spv.ID { return c.owner.ID }),
	rel.ID("callee_id", "The function that it calls.", func(c call) spv.ID { return c.item }),
)
