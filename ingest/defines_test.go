package ingest_test

import (
	"testing"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

const definesRows = `SELECT path, source, name, value FROM defines ORDER BY 1, 3`

func TestDefinesComeFromWhatTheCompilerRecorded(t *testing.T) {
	db := dbtest.Of(t, spvtest.Files{
		"new.spv":  spvtest.VariantShader("a.comp", "FOG=1", "BARE", "SUM=a=b"),
		"none.spv": spvtest.VariantShader("b.comp"),
		"old.spv": spvtest.Compute(`%f = OpString "c.comp"`,
			`OpSource GLSL 450 %f "// OpModuleProcessed define-macro TAPS=4\n// OpModuleProcessed define-macro X\n`+
				`// OpModuleProcessed undef-macro X\n#line 1\n// OpModuleProcessed define-macro COMMENT\n"`),
		"unit.spv": spvtest.Compute(`%d = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"; %i = OpString "inc.glsl"; %f = OpString "d.comp"`,
			`%first = OpExtInst %void %d DebugSource %i; %own = OpExtInst %void %d DebugSource %f`,
			`%unit = OpExtInst %void %d DebugCompilationUnit %u32(1) %u32(4) %own %u32(2)`),
		"stripped.spv": spvtest.Compute(),
	})
	for _, lean := range []bool{false, true} {
		db.Ingest(ingest.Options{Lean: &lean})
		db.Expect(definesRows, "new.spv|a.comp|BARE|", "new.spv|a.comp|FOG|1", "new.spv|a.comp|SUM|a=b", "old.spv|c.comp|TAPS|4")
		db.Expect(`SELECT path, source FROM file_sources WHERE defines = '{}' ORDER BY 1`, "none.spv|b.comp", "unit.spv|d.comp")
	}
}
