package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/spvdb/spvdb/internal/input/bundle"
	"github.com/spvdb/spvdb/internal/input/compile"
	"github.com/spvdb/spvdb/internal/policy"
)

// Options adjusts [Run].
type Options struct {
	Jobs         int                   // 0 for one a core
	MostVariants int                   // 0 for the default
	Out          string                // a folder for the modules; may be empty
	Progress     func(done, total int) // in variants to compile; may be nil
}

// Summary is what a run did. Each variant was compiled, was cached or failed.
type Summary struct {
	Sources                  int
	Compiled, Cached, Failed int
	Messages                 []string // the compilers' errors and warnings, each once
}

// target is a source on its way to its bundle.
type target struct {
	source
	includes compile.Includes
	variants []*variant
	isStored bool         // its bundle is right as it is
	pending  atomic.Int64 // variants to compile
}

type run struct {
	Options
	project *bundle.Project
	cache   cache
	scratch string // where the compilers write

	lock        sync.Mutex
	done, total int
}

// Run brings [Dir] in step with the policy and its sources. A variant that does not compile is no
// error: its bundle says why, and the next run tries it again.
func Run(ctx context.Context, p *policy.Policy, options Options) (Summary, error) {
	sources, err := sourcesOf(p)
	if err != nil {
		return Summary{}, err
	}
	targets, err := plan(ctx, sources, cmp.Or(options.MostVariants, DefaultMostVariants))
	if err != nil {
		return Summary{}, fmt.Errorf("%s: %w", p.Path(), err)
	}
	r := &run{Options: options, project: &bundle.Project{Dir: p.Dir()}}
	if r.cache, err = openCache(p); err != nil {
		return Summary{}, err
	}
	defer r.cache.Close()
	if err := r.cache.prune(sources); err != nil {
		return Summary{}, err
	}
	if r.scratch, err = os.MkdirTemp("", "spvdb-"); err != nil {
		return Summary{}, err
	}
	defer os.RemoveAll(r.scratch)
	if r.scratch, err = filepath.Abs(r.scratch); err != nil {
		return Summary{}, err
	}
	for _, t := range targets {
		r.reuse(t)
	}
	if err := r.compileAll(ctx, targets); err != nil {
		return Summary{}, err
	}
	return summarize(r.project, targets), r.writeOut(targets)
}

func plan(ctx context.Context, sources []source, mostVariants int) (targets []*target, err error) {
	if err := checkCount(sources, mostVariants); err != nil {
		return nil, err
	}
	var tools compile.Toolbox
	for _, s := range sources {
		t := &target{source: s}
		if t.variants, err = s.variants(ctx, &tools); err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	return targets, nil
}

// reuse marks the variants that the cache has, made in the same way from the same files.
func (r *run) reuse(t *target) {
	old := r.cache.open(t.path)
	defer old.close()
	usable := map[string]bundle.Variant{}
	hasChanged := func(need int) bool { return r.project.File(old.Files[need].Path) != old.Files[need] }
	for _, v := range old.Variants {
		if v.Error == "" && !slices.ContainsFunc(v.Needs, hasChanged) {
			usable[v.Key] = v
		}
	}
	for _, v := range t.variants {
		var kept bundle.Variant
		if kept, v.isCached = usable[v.Key]; !v.isCached {
			v.Error = "not compiled, as the build was stopped"
			t.pending.Add(1)
			r.total++
		}
		v.Size = kept.Size
		for _, need := range kept.Needs {
			v.needs = append(v.needs, old.Files[need].Path)
		}
	}
	t.isStored = t.pending.Load() == 0 && old.Recipe == t.recipe()
	if t.pending.Load() > 0 {
		t.includes = t.source.includes(r.project)
	}
}

func (r *run) compileAll(ctx context.Context, targets []*target) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(max(r.Jobs, 0), runtime.GOMAXPROCS(0)))
	for i, t := range targets {
		for j, v := range t.variants {
			if !v.isCached && running.Err() == nil {
				module := filepath.Join(r.scratch, strconv.Itoa(i)+"-"+strconv.Itoa(j)+".spv")
				group.Go(func() error { return r.compile(running, t, v, module) })
			}
		}
	}
	err := cmp.Or(group.Wait(), ctx.Err())
	for _, t := range targets {
		// After an interrupt, what was compiled is kept.
		if !t.isStored && (err == nil || slices.ContainsFunc(t.variants, func(v *variant) bool { return v.module != "" })) {
			storeErr := r.store(t)
			err = cmp.Or(err, storeErr)
		}
	}
	return err
}

func (r *run) compile(ctx context.Context, t *target, v *variant, module string) error {
	outcome, err := v.command.Run(ctx, r.project.Dir, module, t.includes)
	if err != nil {
		return err
	}
	v.Size, v.messages, v.needs = outcome.Size, outcome.Messages, t.includes.Needs(r.project, outcome.Read)
	if v.Size > 0 {
		v.module, v.Error = module, ""
	} else {
		v.Error = "did not compile: " + v.messages[slices.IndexFunc(v.messages, compile.Message.IsError)].String()
	}
	r.step()
	if t.pending.Add(-1) > 0 {
		return nil
	}
	return r.store(t)
}

func (r *run) step() {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.done++; r.Progress != nil {
		r.Progress(r.done, r.total)
	}
}

// store writes a source's bundle, from the old one and the new modules.
func (r *run) store(t *target) error {
	t.isStored = true
	return r.cache.replace(t.path, func(w io.Writer) error {
		old := r.cache.open(t.path)
		defer old.close()
		if err := r.indexOf(t).Write(w); err != nil {
			return err
		}
		for _, v := range t.variants {
			data, err := v.take(old)
			if err != nil {
				return err
			}
			if _, err := w.Write(data); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *run) indexOf(t *target) bundle.Index {
	index := bundle.Index{Origin: bundle.Origin{Source: t.path, Recipe: t.recipe()}}
	places := map[string]int{}
	for _, v := range t.variants {
		for _, need := range append([]string{t.path}, v.needs...) {
			if _, listed := places[need]; !listed {
				places[need], index.Files = len(index.Files), append(index.Files, r.project.File(need))
			}
			v.Needs = append(v.Needs, places[need])
		}
		slices.Sort(v.Needs)
		v.Needs = slices.Compact(v.Needs)
		index.Variants = append(index.Variants, v.Variant)
	}
	return index
}

// take returns a variant's module, if it has one, and removes the file that it was compiled to.
func (v *variant) take(old *stored) ([]byte, error) {
	if v.module != "" {
		defer os.Remove(v.module)
		return os.ReadFile(v.module)
	}
	if !v.isCached {
		return nil, nil
	}
	return old.module(v)
}

func (s *stored) module(v *variant) ([]byte, error) {
	section := s.modules[v.Key]
	if section == nil || section.Size() != v.Size {
		return nil, errors.New("another build changed the cache meanwhile; run this one again")
	}
	data := make([]byte, v.Size)
	_, err := section.ReadAt(data, 0)
	return data, err
}
