package diff

import (
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/codediff"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/source"
)

// CodeChange is the instructions that changed in one file.
type CodeChange struct {
	Path  string          `json:"path"`
	Hunks []codediff.Hunk `json:"hunks"`
}

// PrecisionChange is what went from one precision to another in one file.
type PrecisionChange struct {
	Path string `json:"path"`
	codediff.PrecisionChange
}

// Code returns the instructions that differ between any two modules.
func Code(before, after *analysis.Unit) ([]codediff.Hunk, error) {
	changes, err := compareCode([2]*analysis.Unit{before, after}, true)
	return changes.hunks, err
}

type codeChanges struct {
	hunks     []codediff.Hunk
	precision []codediff.PrecisionChange
}

func compareCode(units [2]*analysis.Unit, wantsHunks bool) (codeChanges, error) {
	return analysis.Guard("comparing the code", func() (changes codeChanges, err error) {
		var modules [2]*reflect.Module
		for side, unit := range units {
			if modules[side], err = unit.Reflection(); err != nil {
				return changes, err
			}
		}
		if !wantsHunks && !codediff.MayChangePrecision(modules[oldSide], modules[newSide]) {
			return changes, nil
		}
		matching := codediff.Match(modules[oldSide], modules[newSide])
		changes.precision = matching.PrecisionChanges()
		if !wantsHunks {
			return changes, nil
		}
		var places [2]*source.Map
		for side, unit := range units {
			if places[side], err = unit.Source(); err != nil {
				return changes, err
			}
		}
		changes.hunks = append([]codediff.Hunk{}, matching.Hunks(places[oldSide], places[newSide])...)
		return changes, nil
	})
}
