package outfile_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/outfile"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var page = outfile.Kind{Name: "a page", Extensions: []string{".html"}, Recognizes: outfile.StartsWith("<!doctype")}

func link(t *testing.T, to, name string) {
	if err := os.Symlink(to, name); err != nil {
		t.Skip(err)
	}
}

func TestWhatCannotBeMadeAgainIsRefusedByAnyName(t *testing.T) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write(spvtest.Compute())
	require.NoError(t, zipper.Close())
	files := spvtest.Files{
		"db.html": []byte("SQLite format 3\x00..."), "module.html": spvtest.Compute(), "cut.html": spvtest.Compute()[:9],
		"packed.html": packed.Bytes(), "input.html": nil, "a.frag": []byte("void main() {}"),
	}
	t.Chdir(files.Write(t, t.TempDir()))
	for name, why := range map[string]string{
		"db.html": "is a database", "module.html": "holds SPIR-V", "cut.html": "holds SPIR-V",
		"packed.html": "holds SPIR-V", "input.html": "is an input", "a.frag": "is not a page",
	} {
		link(t, name, "soft-"+name+".html")
		require.NoError(t, os.Link(name, "hard-"+name))
		for _, path := range []string{name, "soft-" + name + ".html", "hard-" + name} {
			target := outfile.Target{Path: path, Kind: page, Inputs: []string{"absent", "input.html"}}
			require.ErrorContains(t, target.WriteBytes([]byte("new")), path+" "+why)
			assert.Equal(t, string(files[name]), string(spvtest.Read(t, path)))
		}
	}
	require.ErrorContains(t, outfile.Target{Path: "db.html-wal", Kind: page}.Check(), "belongs to a database")
	require.ErrorContains(t, outfile.Target{Path: ".", Kind: page}.Check(), "is a folder")
	link(t, "loop", "loop")
	require.Error(t, outfile.Target{Path: "loop", Kind: page}.WriteBytes(nil))
}

func TestAFileIsReplacedOnlyByAWholeOne(t *testing.T) {
	t.Chdir(spvtest.Files{"page": []byte("<!doctype old")}.Write(t, t.TempDir()))
	require.NoError(t, os.Chmod("page", 0o600))
	target := outfile.Target{Path: "page", Kind: page}
	errHalfway := errors.New("halfway")
	require.ErrorIs(t, target.Write(func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return errHalfway
	}), errHalfway)
	assert.Equal(t, "<!doctype old", string(spvtest.Read(t, "page")))

	require.NoError(t, target.WriteBytes([]byte("new")))
	assert.Equal(t, "new", string(spvtest.Read(t, "page")))
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Len(t, entries, 1)
	if info, _ := entries[0].Info(); runtime.GOOS != "windows" {
		assert.Equal(t, fs.FileMode(0o600), info.Mode())
	}
}

func TestLinksAndDevicesAreWrittenThrough(t *testing.T) {
	t.Chdir(spvtest.Files{"site/index": nil}.Write(t, t.TempDir()))
	link(t, "../page.html", "site/latest")
	for _, text := range []string{"first", "second"} {
		require.NoError(t, outfile.Target{Path: "site/latest", Kind: page}.WriteBytes([]byte(text)))
		assert.Equal(t, text, string(spvtest.Read(t, "page.html")))
	}
	null := outfile.Target{Path: os.DevNull, Kind: page}
	require.True(t, null.IsStream())
	require.NoError(t, null.WriteBytes([]byte("gone")))
}
