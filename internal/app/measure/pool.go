package measure

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/gpu/driver"
	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/input/scan"
)

// loaded is a job with the modules of its stages.
type loaded struct {
	*job
	modules []scan.Item[int64]
}

// outcome is what became of a job.
type outcome struct {
	results  []figures.Result
	inDriver time.Duration
}

// measure does the jobs that lack a result on this target.
func (r *run) measure(ctx context.Context, d *driver.Driver, target figures.Target, jobs []*job, summary *Summary) error {
	pending, err := r.pending(target, jobs, summary)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	queue, outcomes := make(chan loaded, 4*r.Jobs), make(chan outcome, 64*r.Jobs)
	group.Go(func() error { return r.feed(ctx, pending, queue) })
	for range min(r.Jobs, len(pending)) {
		group.Go(func() error { return work(ctx, d, queue, outcomes) })
	}
	var workErr error
	go func() {
		workErr = group.Wait()
		close(outcomes)
	}()
	if err := r.store(target, outcomes, len(pending), summary); err != nil {
		cancel()
		for range outcomes { // until the workers have ended
		}
		return err
	}
	return workErr
}

// pending returns the jobs to do, and counts the results of the others.
func (r *run) pending(target figures.Target, jobs []*job, summary *Summary) (pending []*job, err error) {
	reasons, err := r.writer.Figures().Reasons(target)
	isOpen := func(s stage) bool {
		reason, has := reasons[s.key]
		return !has || r.Retry && reason != "" || strings.HasPrefix(reason, string(wire.Killed))
	}
	for _, j := range jobs {
		if slices.ContainsFunc(j.stages, isOpen) {
			pending = append(pending, j)
			continue
		}
		summary.Kept++
		for _, s := range j.stages {
			summary.count(reasons[s.key])
		}
	}
	return pending, err
}

func (r *run) feed(ctx context.Context, jobs []*job, queue chan<- loaded) error {
	defer close(queue)
	for _, j := range jobs {
		var ids []int64
		for _, s := range j.stages {
			ids = append(ids, s.ModuleID)
		}
		next, pages := loaded{job: j}, r.db.ModulesOf(ids)
		for len(next.modules) < len(ids) {
			page, err := pages()
			if err != nil {
				return err
			}
			next.modules = append(next.modules, page...)
		}
		select {
		case queue <- next:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func work(ctx context.Context, d *driver.Driver, queue <-chan loaded, outcomes chan<- outcome) error {
	compiler := d.Compiler()
	defer compiler.Close()
	for next := range queue {
		done, err := next.compile(ctx, d, compiler, false)
		if err != nil {
			return err
		}
		outcomes <- done
	}
	return nil
}

// store commits by the clock, so that what is done is safe even while every worker hangs.
func (r *run) store(target figures.Target, outcomes <-chan outcome, total int, summary *Summary) error {
	due := time.Tick(load.CommitEvery)
	for {
		select {
		case <-due:
			if err := r.writer.Commit(); err != nil {
				return err
			}
		case done, more := <-outcomes:
			if !more {
				return nil
			}
			r.hasChanged = true
			for _, result := range done.results {
				if err := r.writer.Figures().Put(target, result); err != nil {
					return err
				}
				summary.count(result.Reason)
			}
			summary.Compiled++
			summary.DriverSeconds += done.inDriver.Seconds()
			if r.Progress != nil {
				r.Progress(summary.Compiled, total)
			}
		}
	}
}
