package container

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// outcome is what one file gives.
type outcome struct {
	modules int
	hashes  map[string]bool
	errors  []string
}

func outcomeOf(t *testing.T, filename string) outcome {
	o := outcome{hashes: map[string]bool{}}
	require.NoError(t, Read(filename, defaults, func(f Found) error {
		if f.Err != nil {
			o.errors = append(o.errors, f.Member+": "+f.Err.Error())
		} else if f.Data != nil {
			o.modules++
			o.hashes[fmt.Sprintf("%x", sha256.Sum256(f.Data))] = true
		}
		return nil
	}))
	return o
}

type expectation struct {
	Expect string
	SHA256 []string
}

func gameSamples(t *testing.T) (dir string, samples map[string]expectation) {
	dir = spvtest.Shared(t, "engines/public")
	require.NoError(t, json.Unmarshal(spvtest.Read(t, filepath.Join(dir, "expected.json")), &samples))
	require.NotEmpty(t, samples)
	return dir, samples
}

// withCompanions reads a sample and the files that go with it, by their base names.
func withCompanions(t *testing.T, filename string) spvtest.Files {
	files := spvtest.Files{}
	for _, name := range append(Companions(filename), filename) {
		files[filepath.Base(name)] = spvtest.Read(t, name)
	}
	return files
}

func TestSamplesOfGames(t *testing.T) {
	dir, samples := gameSamples(t)
	for name, want := range samples {
		filename := filepath.Join(dir, name)
		zipped := spvtest.Files{"a.obb": packtest.Zip(withCompanions(t, filename))}.Write(t, t.TempDir())
		for _, got := range []outcome{outcomeOf(t, filename), outcomeOf(t, filepath.Join(zipped, "a.obb"))} {
			if want.Expect == "error" || want.Expect == "modules-or-error" {
				assert.Len(t, got.errors, 1, name)
				assert.Zero(t, got.modules, name)
			} else {
				assert.Empty(t, got.errors, name)
				assert.ElementsMatch(t, want.SHA256, slices.Collect(maps.Keys(got.hashes)), name)
			}
		}
	}
}

// checkDamage cuts each file short and changes its bytes. Most of these formats have no checksum, so a module may
// come out changed, but none may go missing without an error.
func checkDamage(t *testing.T, name string, files spvtest.Files, rounds int) {
	dir := files.Write(t, t.TempDir())
	whole := outcomeOf(t, filepath.Join(dir, name))
	random := rand.New(rand.NewPCG(26, uint64(len(files[name]))))
	for _, victim := range slices.Sorted(maps.Keys(files)) {
		data := files[victim]
		for round := range rounds {
			at := random.IntN(len(data))
			damaged, how := data[:at], "cut to"
			if round%3 != 0 {
				damaged, how = slices.Clone(data), "changed at"
				damaged[at] ^= byte(1 + random.IntN(255))
			}
			require.NoError(t, os.WriteFile(filepath.Join(dir, victim), damaged, 0o666))
			got := outcomeOf(t, filepath.Join(dir, name))
			assert.True(t, got.modules >= whole.modules || got.errors != nil, "%s %s %d", victim, how, at)
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, victim), data, 0o666))
	}
}

func TestDamageToASampleOfAGameIsNeverSilent(t *testing.T) {
	dir, samples := gameSamples(t)
	for name := range samples {
		files := withCompanions(t, filepath.Join(dir, name))
		const bytesInAll = 2 << 20
		checkDamage(t, path.Base(name), files, min(max(bytesInAll/len(files[path.Base(name)]), 9), 60))
	}
}

func TestDamageToABuiltGameIsNeverSilent(t *testing.T) {
	level := unity6.File(litShader(unity6))
	for name, files := range map[string]spvtest.Files{
		"a.bundle":        {"a.bundle": packtest.PlayerBundle.Of(spvtest.Files{"level0": level})},
		"a.assets.split0": packtest.UnityPieces("a.assets", level, 600),
		"a.rdc":           {"a.rdc": packtest.RenderDoc(2).Of(renderDocChunks()...)},
		"pak_dir.vpk":     packageOfShaders(2),
		"a.pak":           {"a.pak": packtest.UnrealPak{Version: 11}.Of(spvtest.Files{libraryName: unreal4.Of(vertex, fragment)})},
	} {
		checkDamage(t, name, files, 30)
	}
}
