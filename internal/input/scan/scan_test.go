package scan_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var module = spvtest.Compute()

// numbered returns pages of the same module, with the keys 0 to n-1. Each claims to be large.
func numbered(n int, read *int) scan.Pages[int] {
	return func() (page []scan.Item[int], _ error) {
		for ; *read < n && len(page) < 7; *read++ {
			item := scan.Bytes(*read, module)
			item.Size = 64 << 10
			page = append(page, item)
		}
		return page, nil
	}
}

func size(u *analysis.Unit) (int, error) { return len(u.Bytes), nil }

func TestResultsComeInOrderAndTheSourceIsNotReadFarAhead(t *testing.T) {
	read, next := 0, 0
	for r, err := range (scan.Scan[int, int]{Jobs: 3, Work: size}).All(t.Context(), numbered(2000, &read)) {
		require.NoError(t, err)
		require.Equal(t, scan.Result[int, int]{Key: next, Value: len(module)}, r)
		require.Less(t, read-next, 200)
		next++
	}
	assert.Equal(t, 2000, next)
}

func TestAFailureOrPanicIsOneModulesError(t *testing.T) {
	other := spvtest.Compute(spvtest.Use("s", "UniformConstant", "sampler"))
	source := func(emit func(scan.Item[string]) error) error {
		return errors.Join(
			emit(scan.Bytes("panics", other)),
			emit(scan.Bytes("cut off", module[:22])),
			emit(scan.Item[string]{Key: "unloadable", Load: func() ([]byte, error) { return nil, assert.AnError }}),
			emit(scan.Bytes("no module", nil)),
			emit(scan.Bytes("sound", module)),
		)
	}
	work := func(u *analysis.Unit) (int, error) {
		if len(u.Bytes) == len(other) {
			panic("a fault")
		}
		return 1, nil
	}
	var failed, passed []string
	err := scan.Scan[string, int]{Work: work}.Run(t.Context(), source, func(r scan.Result[string, int]) error {
		if r.Err != nil {
			failed = append(failed, r.Key)
		} else {
			passed = append(passed, r.Key)
		}
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"panics", "cut off", "unloadable"}, failed)
	assert.Equal(t, []string{"no module", "sound"}, passed)
}

func TestCopiesAreAnalysedOnce(t *testing.T) {
	var analyses atomic.Int32
	var had sync.Map
	s := scan.Scan[int, int]{
		Jobs: 4,
		Work: func(*analysis.Unit) (int, error) { return int(analyses.Add(1)), nil },
		Known: func(hash analysis.Hash) bool {
			_, known := had.Load(hash)
			return known
		},
	}
	source := func(emit func(scan.Item[int]) error) (err error) {
		for i := 0; i < 5000 && err == nil; i++ {
			err = emit(scan.Bytes(i, module))
		}
		return err
	}
	require.NoError(t, s.Run(t.Context(), source, func(r scan.Result[int, int]) error {
		if _, known := had.LoadOrStore(r.Hash, true); !known {
			assert.Equal(t, 1, r.Value, "the first copy has the value")
		}
		return nil
	}))
	assert.EqualValues(t, 1, analyses.Load())
}

func TestAStreamThatIsCutShortNeverLooksWhole(t *testing.T) {
	s := scan.Scan[int, int]{Work: size}
	lastError := func(ctx context.Context, pages scan.Pages[int], each func()) (last error) {
		for _, last = range s.All(ctx, pages) {
			each()
		}
		return last
	}
	ctx, cancel := context.WithCancel(t.Context())
	require.ErrorIs(t, lastError(ctx, numbered(2000, new(0)), cancel), context.Canceled)
	failing := func() ([]scan.Item[int], error) { return nil, assert.AnError }
	require.ErrorIs(t, lastError(t.Context(), failing, func() {}), assert.AnError)
}
