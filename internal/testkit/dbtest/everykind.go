package dbtest

import (
	"path/filepath"
	"testing"

	"github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// EveryKind returns sound files that give every relation some rows.
func EveryKind(t testing.TB) spvtest.Files {
	files := spvtest.Files{"ray.spv": spvtest.RayShader(), "heap.spv": spvtest.HeapShader(), "game.foz": foztest.Game(100)}
	files["variant.spv"] = spvtest.VariantShader("src/cull.comp", "FOG=1")
	for _, folder := range []string{"shaders", "cases", "hazards"} {
		for _, path := range spvtest.Modules(t, spvtest.Repo("testdata/"+folder), 1) {
			files[folder+"/"+filepath.Base(path)] = spvtest.Read(t, path)
		}
	}
	return files
}
