package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// BenchmarkMix is the work that users wait for. internal/tools/pgo.sh makes default.pgo from its profile.
func BenchmarkMix(b *testing.B) {
	corpus := spvtest.Corpus(b)
	discard, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	require.NoError(b, err)
	defer discard.Close()
	tuneCollector()
	load.CommitEvery = time.Second

	for b.Loop() {
		dir := b.TempDir()
		full, lean := "--db="+filepath.Join(dir, "full.db"), "--db="+filepath.Join(dir, "lean.db")
		for _, args := range [][]string{
			{full, "ingest", corpus},
			{lean, "ingest", "--lean", corpus},
			{lean, "ingest", corpus},
			{lean, "audit", corpus, "--profile", "android-2022"},
			{full, "audit", "--profile", "android-2022"},
			{lean, "lint", corpus},
			{lean, "query", "SELECT count(*) FROM operands WHERE kind = 'StorageClass' AND value = 'Workgroup'"},
			{lean, "query", "SELECT max(opcode), count(ext_op) FROM instructions"},
			{lean, "query", "SELECT sum(divergent), max(loop_depth) FROM code"},
			{lean, "query", "SELECT count(*) FROM operands WHERE value = 77"},
			{full, "grep", "FAdd(FMul(_, _), _)"},
			{lean, "export", "--out", filepath.Join(dir, "lake")},
		} {
			root := newRoot(&app{stdin: discard, stdout: newStream(discard), stderr: newStream(discard)})
			root.SetArgs(args)
			if err := root.ExecuteContext(b.Context()); !errors.Is(err, errFindings) {
				require.NoError(b, err, args)
			}
		}
	}
}
