package check

import (
	"context"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// stageQueue analyses the stages S of pipelines, declared or recorded, into results R. Stages of
// one key share a result, and a module is read once for all of its stages that are waiting.
type stageQueue[K comparable, S, R any] struct {
	// analyser returns what analyses the stages of one module.
	analyser func(*analysis.Unit) func(S) (R, error)

	results map[K]outcome[R]
	waiting map[int64][]queued[K, S]
}

type outcome[R any] struct {
	value R
	err   error
}

type queued[K, S any] struct {
	key   K
	stage S
}

func newStageQueue[K comparable, S, R any](analyser func(*analysis.Unit) func(S) (R, error)) *stageQueue[K, S, R] {
	return &stageQueue[K, S, R]{analyser, map[K]outcome[R]{}, map[int64][]queued[K, S]{}}
}

// add passes over a stage that is known, or has no module.
func (q *stageQueue[K, S, R]) add(moduleID int64, key K, stage S) {
	if _, known := q.results[key]; !known && moduleID != 0 {
		q.results[key] = outcome[R]{}
		q.waiting[moduleID] = append(q.waiting[moduleID], queued[K, S]{key, stage})
	}
}

// drain gives every stage that is waiting its result.
func (q *stageQueue[K, S, R]) drain(ctx context.Context, db corpus.Corpus) error {
	wanted := q.waiting
	q.waiting = map[int64][]queued[K, S]{}
	work := func(id int64, u *analysis.Unit) ([]outcome[R], error) {
		analyse := q.analyser(u)
		found := make([]outcome[R], len(wanted[id]))
		for i, next := range wanted[id] {
			found[i].value, found[i].err = analyse(next.stage)
		}
		return found, nil
	}
	modules := db.ModulesOf(slices.Sorted(maps.Keys(wanted)))
	for module, err := range (scan.Scan[int64, []outcome[R]]{WorkOn: work}).All(ctx, modules) {
		if err != nil {
			return err
		}
		for i, next := range wanted[module.Key] {
			if module.Err != nil {
				q.results[next.key] = outcome[R]{err: module.Err}
			} else {
				q.results[next.key] = module.Value[i]
			}
		}
	}
	return nil
}
