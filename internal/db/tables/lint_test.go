package tables_test

import (
	"testing"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestSourceLinesAndHazards(t *testing.T) {
	db := dbtest.OfModule(t, Compute(Declare("result", "Workgroup", "u32"),
		`%file = OpString "a.comp"; OpSource GLSL 450 %file "uint x = 1u << 40;\r\nresult = x;"`,
		"OpLine %file 1 13; %x = OpShiftLeftLogical %u32 %u32(1) %u32(40)",
		"OpLine %file 2 0; OpStore %result %x; OpLine %file 9 0"))
	db.Expect(`SELECT opcode, source_file, source_line, source_column, text
		FROM source_lines JOIN instructions USING (module_id, position) ORDER BY position`,
		"OpShiftLeftLogical|a.comp|1|13|uint x = 1u << 40;", "OpStore|a.comp|2|NULL|result = x;", "OpReturn|a.comp|9|NULL|NULL")
	db.Expect(`SELECT entry_id, rule, opcode, cause_position, source_file, source_line, severity, message
		FROM hazards JOIN instructions USING (module_id, position)`,
		"0|undefined-math|OpShiftLeftLogical|NULL|a.comp|1|error|a shift of a 32-bit value by 40 is undefined")
}
