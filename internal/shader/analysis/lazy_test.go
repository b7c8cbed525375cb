package analysis

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPanicIsTheModulesErrorEveryTimeItIsAsked(t *testing.T) {
	var analysis lazy[[]int]
	runs := 0
	faulty := func() ([]int, error) {
		runs++
		panic("index out of range")
	}
	for range 2 {
		_, err := analysis.get("counting", faulty)
		require.EqualError(t, err, "counting failed on this module, which is a fault in spvdb: index out of range")
	}
	assert.Equal(t, 1, runs)
}
