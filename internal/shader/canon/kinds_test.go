package canon_test

import (
	"encoding/hex"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/shader/canon"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestHashesOfNoBytesAreThePublishedOnes(t *testing.T) {
	for kind, want := range map[*canon.Kind]string{
		canon.SHA256: "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
		canon.SHA1:   "da39a3ee5e6b4b0d3255bfef95601890afd80709",
		canon.BLAKE3: "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262",
	} {
		assert.Equal(t, want, hex.EncodeToString(kind.OfBytes(nil)), kind.Name)
		assert.Len(t, want, 2*kind.Size)
	}
}

func TestFossilizeHashIsTheKeyThatFossilizeWrote(t *testing.T) {
	modules := 0
	options := container.Options{Limits: container.DefaultLimits}
	require.NoError(t, container.Read(spvtest.Shared(t, "foz/plain.foz"), options, func(found container.Found) error {
		if found.Data != nil {
			modules++
			assert.Equal(t, path.Base(found.Member), hex.EncodeToString(canon.Fossilize.OfBytes(found.Data)))
		}
		return nil
	}))
	assert.Positive(t, modules)
}
