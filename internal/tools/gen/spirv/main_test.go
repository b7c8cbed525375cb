package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// generateFrom runs the generator on a copy of the grammars with one change, and returns its output folder.
func generateFrom(t *testing.T, old, changed string) (string, error) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(spvtest.Shared(t, "khronos/spirv"))))
	const core = "spirv.core.grammar.json"
	grammar := spvtest.Read(t, filepath.Join(dir, core))
	require.Contains(t, string(grammar), old)
	spvtest.Files{core: bytes.Replace(grammar, []byte(old), []byte(changed), 1), "spellings.tsv": spvtest.Read(t, "spellings.tsv")}.Write(t, dir)
	return dir, generate(dir, dir, filepath.Join(dir, "spellings.tsv"))
}

func TestWhatTheGeneratorDoesNotUnderstandStopsIt(t *testing.T) {
	for _, c := range [][3]string{
		{`"OpNop",`, `"OpNop", "novel": 1,`, `unknown field "novel"`},
		{`"IdResultType" }`, `"IdNovel" }`, `unknown operand kind "IdNovel"`},
		{`"quantifier" : "?"`, `"quantifier" : "+"`, `unknown quantifier "+"`},
		{`"category" : "BitEnum"`, `"category" : "Novel"`, `unknown category "Novel"`},
	} {
		_, err := generateFrom(t, c[0], c[1])
		assert.ErrorContains(t, err, c[2])
	}
}

func TestAReleasedSpellingOutlivesARename(t *testing.T) {
	dir, err := generateFrom(t, `"OpNop",`, `"OpNothing", "aliases": ["OpNop"],`)
	require.NoError(t, err)
	assert.Regexp(t, `Name: "OpNop",.*Aliases: \[\]string\{"OpNothing"\}`, string(spvtest.Read(t, filepath.Join(dir, "opcodes_gen.go"))))
}
