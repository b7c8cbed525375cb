package verdict

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/walk"
	"github.com/spvdb/spvdb/internal/shader/needs"
)

// Audit is a check that is ready to run: everything in it has been read and found sound.
type Audit struct {
	pool      targetPool
	given     ruleSet
	policy    *Policy
	base      ruleSet
	overrides []ruleSet
}

// New combines what the command line demands with a policy, which may be nil. Both must hold.
func New(given Demands, policy *Policy) (a *Audit, err error) {
	a = &Audit{policy: cmp.Or(policy, &Policy{})}
	if a.given, err = a.pool.compile(given, "."); err != nil {
		return nil, err
	}
	if a.base, err = a.pool.compile(a.policy.Demands, a.policy.dir()); err != nil {
		return nil, fmt.Errorf("%s: %w", a.policy.path, err)
	}
	for i, o := range a.policy.Overrides {
		rules, err := a.pool.compile(o.Demands, a.policy.dir())
		if err != nil {
			return nil, fmt.Errorf("%s: override %d: %w", a.policy.path, i+1, err)
		}
		a.overrides = append(a.overrides, rules)
	}
	return a, nil
}

// Guarded runs work on one snapshot of a corpus. It refuses an unfinished ingest and, when fresh
// is asked for, a root that has changed since the ingest.
func Guarded(ctx context.Context, db *store.Reader, fresh bool, work func() error) error {
	if err := db.RequireComplete(); err != nil {
		return err
	}
	var group errgroup.Group
	if fresh {
		group.Go(func() error { return walk.CheckFresh(ctx, db) }) // mostly waits on the file system
	}
	workErr, err := work(), group.Wait()
	if _, stale := errors.AsType[*walk.StaleError](err); stale {
		return fmt.Errorf("%s is stale: %w; run spvdb ingest again, or pass --allow-stale", db.Path(), err)
	}
	return cmp.Or(err, workErr)
}

// EachFile visits every row of files with its module's stored needs, or else its error.
// It is an error if there is no row.
func EachFile(db *store.Reader, visit func(f File, moduleID int64, stored []byte, failure string)) error {
	var label, root, path, stored, failure sql.RawBytes
	var moduleID int64
	var f File
	count := 0
	err := db.Each(`SELECT label, root, path, coalesce(module_id, 0), needs, error FROM files LEFT JOIN _needs USING (module_id)`, func(rows *sql.Rows) error {
		if err := rows.Scan(&label, &root, &path, &moduleID, &stored, &failure); err != nil {
			return err
		}
		if f.Path = string(path); f.Root != string(root) || f.Label != string(label) {
			f.Label, f.Root = string(label), string(root)
		}
		count++
		visit(f, moduleID, stored, string(failure))
		return nil
	})
	if err == nil && count == 0 {
		return errors.New("nothing to check: no SPIR-V modules were found")
	}
	return err
}

// Run audits a corpus. With fresh, its roots must not have changed since the ingest.
func (a *Audit) Run(ctx context.Context, db *store.Reader, fresh bool) (*Result, error) {
	r := &Result{Targets: []string{}, roots: db.Locations}
	for _, t := range a.pool.targets {
		r.Targets = append(r.Targets, t.name)
	}
	if err := Guarded(ctx, db, fresh, func() error { return a.checkFiles(db, r) }); err != nil {
		return nil, err
	}
	for _, rule := range a.policy.Rules {
		if err := rule.run(ctx, db, r); err != nil {
			return nil, fmt.Errorf("%s: rule %s: %w", a.policy.path, rule.Name, err)
		}
	}
	a.policy.waive(r)
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return a.compare(b.File) })
	return r, nil
}

func (a *Audit) checkFiles(db *store.Reader, r *Result) error {
	judges, used := map[string]*judge{}, make([]bool, len(a.overrides))
	modules, relative := map[int64]struct{}{}, r.Relative(a.policy.dir())
	matches := make([]byte, len(a.overrides))
	err := EachFile(db, func(f File, moduleID int64, stored []byte, failure string) {
		rules := a.base
		for i, o := range a.policy.Overrides {
			if matches[i] = 0; matchesAny(o.Paths, relative(&f)) {
				matches[i], used[i], rules = 1, true, rules.overriddenBy(a.overrides[i])
			}
		}
		if moduleID == 0 {
			r.add(f, unreadable(failure))
			return
		}
		j := judges[string(matches)]
		if j == nil {
			j = &judge{[]ruleSet{a.given, rules}, map[needs.Need][]*Cause{}}
			judges[string(matches)] = j
		}
		r.Files, modules[moduleID] = r.Files+1, struct{}{}
		r.add(f, j.verdict(stored)...)
	})
	r.Modules = len(modules)
	for i, o := range a.policy.Overrides {
		if !used[i] {
			a.policy.warn(r, RuleUnusedOverride, fmt.Sprintf("override %d, for %q, matches no file", i+1, o.Paths))
		}
	}
	return err
}

func (r *Result) add(f File, causes ...*Cause) {
	if len(causes) == 0 {
		return
	}
	shared := new(f)
	for _, c := range causes {
		r.Findings = append(r.Findings, Finding{shared, c})
	}
}
