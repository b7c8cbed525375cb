package tables_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// loopingShader calls a function that samples on each of three turns, and then perhaps discards.
var loopingShader = spvtest.Shader("Fragment",
	spvtest.Declare("uv", "Input", "f32", "Location 0"), spvtest.Declare("color", "Output", "vec4<f32>", "Location 0"),
	spvtest.Declare("map", "UniformConstant", "sampled<1D>"), spvtest.At("map", 0, 0), `
	OpName %head "head"; OpName %body "body"; OpName %end "end"; OpName %drop "drop"; OpName %done "done"; OpName %start "start"
	OpBranch %start; %start = OpLabel; OpBranch %head
	%head = OpLabel; %i = OpPhi %u32 %u32(0) %start %next %body; %more = OpULessThan %bool %i %u32(3)
	OpLoopMerge %end %body None; OpBranchConditional %more %body %end
	%body = OpLabel; %_ = OpFunctionCall %void %shade; %next = OpIAdd %u32 %i %u32(1); OpBranch %head
	%end = OpLabel; %_ = OpFunctionCall %void %shade; %x = OpLoad %f32 %uv; %odd = OpIsNan %bool %x
	OpSelectionMerge %done None; OpBranchConditional %odd %drop %done
	%drop = OpLabel; OpKill
	%done = OpLabel; OpReturn; OpFunctionEnd`,
	spvtest.Function("shade", `%s = OpLoad %sampled<1D> %map; %texel = OpImageSampleImplicitLod %vec4<f32> %s %f32(0); OpStore %color %texel`),
	"%unused = OpFunction %void None %fn<>; %_ = OpLabel")

func TestControlFlowRelations(t *testing.T) {
	db := dbtest.OfModule(t, loopingShader)
	const named = `WITH n(id, name) AS (SELECT target_id, name FROM names) `
	db.Expect(named+`SELECT n.name, instruction_count, terminator, d.name, l.name, divergent
		FROM basic_blocks JOIN n ON n.id = block_id JOIN n d ON d.id = dominator_id LEFT JOIN n l ON l.id = loop_id ORDER BY position`,
		"head|5|OpBranchConditional|start|head|0", "body|4|OpBranch|head|head|0", "end|6|OpBranchConditional|head|NULL|0",
		"drop|2|OpKill|end|NULL|1", "done|2|OpReturn|end|NULL|1")
	db.Expect(named+`SELECT a.name, b.name FROM edges JOIN n a ON a.id = block_id JOIN n b ON b.id = successor_id WHERE is_back_edge`, "body|head")
	db.Expect(named+`SELECT parent_loop_id, depth, name, trip_count FROM loops JOIN n ON id = merge_id`, "NULL|1|end|3")
	db.Expect(`SELECT loop_depth, total_loop_depth, copies, divergent FROM code WHERE work = 'samples'`, "0|1|2|0")
	db.Expect(`SELECT name, block_id, divergent FROM code JOIN functions USING (module_id, function_id) WHERE opcode = 'OpFunction' ORDER BY position`,
		"main|NULL|0", "shade|NULL|0", "unused|NULL|NULL")
	db.Expect(`SELECT instructions, arithmetic, samples, loads, stores, branches, loops, max_loop_depth, discards FROM entry_point_costs`,
		"39|3|2|3|2|2|1|1|1")
	// Two more turns of the loop's 9 instructions and the 7 of the function that it calls.
	db.Expect(`SELECT executed_instructions, executed_arithmetic, executed_samples FROM entry_point_costs`, "71|7|4")
	db.Expect(named+`SELECT o.name, v.name FROM output_dependencies JOIN n o ON o.id = output_id JOIN n v ON v.id = variable_id ORDER BY 2`,
		"color|map", "color|uv")
}

func TestUsesAreTheIDOperands(t *testing.T) {
	db := dbtest.OfFolder(t, spvtest.Repo("testdata/shaders"), true)
	dbtest.Same(t,
		db.Rows(`SELECT module_id, position, ordinal, value FROM operands WHERE is_id AND kind NOT IN ('IdResult', 'IdResultType') ORDER BY 1, 2, 3`),
		db.Rows(`SELECT module_id, position, ordinal, id FROM uses ORDER BY 1, 2, 3`))
}

var solidEdge = regexp.MustCompile(`(?m)^(\d+) -> (\d+);$`)

func TestEdgesAgreeWithSpirvCfg(t *testing.T) {
	spvtest.Peer(t, "spirv-cfg")
	samples := spvtest.Samples(t)
	db := dbtest.OfFolder(t, samples, true)
	ours := map[string][]string{}
	for _, row := range db.Rows(`SELECT path, block_id || ' ' || successor_id FROM edges JOIN files USING (module_id)`) {
		path, edge, _ := strings.Cut(row, "|")
		ours[path] = append(ours[path], edge)
	}
	assert.Greater(t, len(ours), 100)
	for _, path := range db.Rows(`SELECT path FROM files`) {
		var theirs []string
		for _, match := range solidEdge.FindAllStringSubmatch(spvtest.Run(t, samples, "spirv-cfg", path), -1) {
			theirs = append(theirs, match[1]+" "+match[2])
		}
		slices.Sort(theirs)
		assert.ElementsMatch(t, slices.Compact(theirs), ours[path], path)
	}
}
