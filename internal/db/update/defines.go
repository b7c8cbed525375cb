package update

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/input/defines"
)

// definesRule returns nil if none was given.
func (o Options) definesRule() (*defines.Rule, error) {
	if o.DefinesFrom == nil || *o.DefinesFrom == "" {
		return nil, nil
	}
	return defines.Parse(*o.DefinesFrom)
}

// givenRule returns the rule of this run, as it holds in a scope.
func (r *run) givenRule(s *scope) *defines.Rule {
	if r.rule == nil {
		return nil
	}
	return r.rule.For(s.target.dir)
}

// checkCovered says which modules the rule that was just given leaves without defines. If that is
// all of them, its paths are most likely spelled from another folder.
func (r *run) checkCovered() error {
	if r.rule == nil {
		return nil
	}
	var left []string
	total := 0
	for _, s := range r.scopes {
		known, err := r.writer.Known(s.Root, s.Path)
		if err != nil {
			return err
		}
		for _, within := range slices.Sorted(maps.Keys(known)) {
			if known[within].Digest == 0 {
				continue
			}
			total++
			if covered, err := r.isCovered(s, within, known[within]); err != nil {
				return err
			} else if !covered {
				left = append(left, s.Root.Display(within))
			}
		}
	}
	const listed = 3
	if len(left) > 0 && len(left) == total {
		return fmt.Errorf("--defines-from %s matches no file; they have paths such as %s", *r.DefinesFrom, left[0])
	}
	if len(left) > 0 {
		r.notice(fmt.Sprintf("--defines-from says nothing of %s: %s", render.Count(len(left), "file"), render.Few(left, listed)))
	}
	return nil
}

// isCovered reports whether the rule covers a file on disk, or something in it.
func (r *run) isCovered(s *scope, within string, input ledger.Input) (bool, error) {
	_, covered, err := s.Settings.Defines.Variant(s.Root.OnDisk(within))
	if covered || err != nil {
		return covered, err
	}
	files, err := r.writer.Files(input)
	for i := 0; i < len(files) && !covered && err == nil; i++ {
		_, covered, err = s.Settings.Defines.Variant(s.Root.OnDisk(files[i].Path))
	}
	return covered, err
}
