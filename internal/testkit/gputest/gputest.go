// Package gputest gives tests the program that talks to Vulkan.
package gputest

import (
	"os"
	"testing"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// Path builds spvdb-gpu, and returns a PATH that has it and the peers. It skips the test without those, of which RADV is one.
func Path(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	spvtest.Run(t, spvtest.Repo("."), "go", "build", "-o", dir, "./cmd/spvdb-gpu")
	return dir + string(os.PathListSeparator) + spvtest.Env(t, "SPVDB_PEERS")
}
