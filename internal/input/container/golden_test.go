package container_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/walk"
	"github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/golden"
	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// An unchanged file is read again only if the version says so. Else what an older release missed in it stays missing.
func TestReadersFindSomethingElseOnlyWithTheirVersion(t *testing.T) {
	module, samples := spvtest.Shader("Vertex"), packtest.Samples()
	samples["a.spv"] = module
	samples["a.spv.gz"] = packtest.Gzip(module)
	samples["a.zip"] = spvtest.Read(t, spvtest.Repo("testdata/formats/1/shaders/pack.zip"))
	samples["a.foz"] = foztest.Archive(foztest.Module(1, module), foztest.Compute(2, 0, foztest.Stage(32, 1)))
	samples["a.rar"] = []byte("Rar!\x1a\x07\x01\x00")
	samples["a.txt"] = []byte("no shader")
	dir := samples.Write(t, t.TempDir())
	pins := golden.Pins{
		Version: fmt.Sprint("walk.ReaderVersion ", walk.ReaderVersion),
		Inputs:  golden.Digest([]string{string(module)}),
		Digests: map[string]string{"the list of formats": golden.Digest(container.FormatNames())},
	}
	settings := walk.Settings{Options: container.Options{Limits: container.DefaultLimits}}
	for name := range samples {
		var lines []string
		require.NoError(t, walk.Read(dir, walk.Entry{Path: name}, settings, func(f container.Found) error {
			lines = append(lines, fmt.Sprintln(f.Member, f.Container, sha256.Sum256(f.Data), f.Record != nil, f.Err != nil))
			return nil
		}))
		pins.Digests[name] = golden.Digest(lines)
	}
	golden.Check(t, spvtest.Repo("testdata/formats/readers.txt"), pins)
}
