// Package golden pins what spvdb derives to the version number that must rise with it.
package golden

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the golden digests again, once their version has risen")

// Digest stands for a list of lines.
func Digest(lines []string) string {
	return fmt.Sprintf("%.10x", sha256.Sum256(fmt.Appendf(nil, "%q", lines)))
}

// Pins is digests by name, and what they hold for.
type Pins struct {
	// Version names what has to rise when a digest changes, with its value.
	Version string
	// Inputs is the digest of the test's own data, with which the others may change freely.
	Inputs  string
	Digests map[string]string
}

func (p Pins) text() string {
	lines := []string{p.Version, p.Inputs}
	for _, name := range slices.Sorted(maps.Keys(p.Digests)) {
		lines = append(lines, p.Digests[name]+" "+name)
	}
	return strings.Join(lines, "\n") + "\n"
}

func parse(text string) Pins {
	p := Pins{Digests: map[string]string{}}
	p.Version, text, _ = strings.Cut(text, "\n")
	p.Inputs, text, _ = strings.Cut(text, "\n")
	for line := range strings.Lines(text) {
		digest, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		p.Digests[name] = digest
	}
	return p
}

// unannounced lists what has changed, come or gone while the version and the inputs have not.
func (p Pins) unannounced(before Pins) []string {
	if p.Version != before.Version || p.Inputs != before.Inputs {
		return nil
	}
	names := slices.Concat(slices.Collect(maps.Keys(p.Digests)), slices.Collect(maps.Keys(before.Digests)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return p.Digests[name] == before.Digests[name] })
}

// Check compares with the file at path. With -update it writes the file, but never to hide a change.
func Check(t *testing.T, path string, now Pins) {
	t.Helper()
	saved, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(t, err)
	}
	changed := now.unannounced(parse(string(saved)))
	switch {
	case len(changed) > 0:
		t.Fatalf("%s changed under %s. Raise that, and run this test with -update. If it was never released, delete %s instead of raising it.",
			strings.Join(changed, ", "), now.Version, path)
	case *update:
		require.NoError(t, os.WriteFile(path, []byte(now.text()), 0o666))
	case string(saved) != now.text():
		t.Fatalf("%s is for another version or other inputs; run this test with -update", path)
	}
}
