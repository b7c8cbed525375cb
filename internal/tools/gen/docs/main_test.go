package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestTheManualIsCurrent(t *testing.T) {
	paths, err := filepath.Glob(pages)
	require.NoError(t, err)
	regions := 0
	for _, path := range paths {
		page := string(spvtest.Read(t, path))
		assert.Equal(t, fill(page), page, "run go generate ./internal/tools/gen/docs")
		regions += len(region.FindAllString(page, -1))
	}
	assert.Len(t, parts, regions)
}
