package history

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
	"github.com/spvdb/spvdb/internal/vulkan/spelling"
)

// Spread is the history of a capability, an extension or the findings of a rule.
type Spread struct {
	Kind    string  `json:"kind"`
	Name    string  `json:"name"`
	Changes []Shift `json:"changes"`
	// Unchecked counts the files that could not be read in some build, and so may have had it there.
	Unchecked int     `json:"unchecked"`
	Builds    []Build `json:"-"` // that were looked at
}

// Shift is a build in which files gained or lost it.
type Shift struct {
	Build
	Files  int     `json:"files"` // that have it from then on
	Gained []Place `json:"gained"`
	Lost   []Place `json:"lost"`
}

// Place is a file within a build.
type Place struct {
	Root string `json:"root"`
	Path string `json:"path"`
}

// holders are the files of each build that have something, by label.
type holders map[string]map[Place]bool

func (h holders) add(f provenance.File) {
	if h[f.Label] == nil {
		h[f.Label] = map[Place]bool{}
	}
	h[f.Label][Place{f.Root, f.Path}] = true
}

func (h holders) addWhere(db corpus.Corpus, condition string, args ...driver.Value) error {
	return db.EachFile(corpus.Listing{Where: condition, Args: args}, func(f provenance.File, _ int64) error {
		h.add(f)
		return nil
	})
}

// OfCapability follows a capability, declared or implied, through some builds of a corpus, which [Through] gives.
func OfCapability(db corpus.Corpus, builds []Build, name string) (*Spread, error) {
	capability, err := spelling.Capability(name)
	if err != nil {
		return nil, err
	}
	s := &Spread{Kind: "capability", Name: capability.String(), Builds: builds}
	return s, s.followDeclared(db, `SELECT module_id FROM effective_capabilities WHERE capability = ?`)
}

// OfExtension is [OfCapability] for a SPIR-V extension.
func OfExtension(db corpus.Corpus, builds []Build, name string) (*Spread, error) {
	known, unknown := spelling.Extension(name)
	s := &Spread{Kind: "extension", Name: cmp.Or(known, name), Builds: builds}
	err := s.followDeclared(db, `SELECT module_id FROM extensions WHERE extension = ?`)
	if len(s.Changes) == 0 { // else it is newer than the tables
		err = cmp.Or(err, unknown)
	}
	return s, err
}

func (s *Spread) followDeclared(db corpus.Corpus, modules string) error {
	having, unchecked := holders{}, holders{}
	if err := having.addWhere(db, `module_id IN (`+modules+`)`, s.Name); err != nil {
		return err
	}
	if err := unchecked.addWhere(db, `module_id IS NULL`); err != nil {
		return err
	}
	return s.follow(db, having, unchecked)
}

// OfRule is [OfCapability] for the findings that a check makes under one rule. The corpus has a snapshot open.
func OfRule(ctx context.Context, db corpus.Corpus, builds []Build, c *check.Check, name string) (*Spread, error) {
	rule, err := c.RequireRule(name)
	if err != nil {
		return nil, err
	}
	having, unchecked := holders{}, holders{}
	keep := func(f provenance.File, broken string) {
		switch broken {
		case rule.Name:
			having.add(f)
		case verdict.RuleUnreadable:
			unchecked.add(f)
		}
	}
	// A policy's SQL need not say which build a row is from, and may count over all that it sees.
	if rule.Family == finding.PolicyRules && rule.Name != verdict.RuleBudget {
		for i := 0; i < len(builds) && err == nil; i++ {
			err = checkAlone(ctx, db, builds[i], c, keep)
		}
	} else {
		c.Keep = func(f verdict.Finding) { keep(*f.File, f.Rule) }
		_, err = c.RunAgain(ctx, db)
	}
	if err != nil {
		return nil, err
	}
	s := &Spread{Kind: "rule", Name: rule.Name, Builds: builds}
	return s, s.follow(db, having, unchecked)
}

func checkAlone(ctx context.Context, every corpus.Corpus, b Build, c *check.Check, keep func(f provenance.File, rule string)) error {
	db, err := every.OpenBuild(ctx, b.label())
	if err != nil {
		return err
	}
	defer db.Close()
	c.Keep = func(f verdict.Finding) { keep(provenance.File{Label: b.label(), Root: f.Root, Path: f.Path}, f.Rule) }
	if _, err := c.RunAgain(ctx, db); err != nil {
		return fmt.Errorf("in %s: %w", b.name(), err)
	}
	return nil
}

func (s *Spread) follow(db corpus.Corpus, having, unchecked holders) error {
	roots, err := db.Roots()
	if err != nil {
		return err
	}
	rootsOf := holders{}
	for _, root := range roots {
		rootsOf.add(provenance.File{Label: root.Label, Root: root.Name})
	}
	s.Changes = []Shift{}
	var before, rootsBefore map[Place]bool
	unread := map[string]bool{}
	for _, b := range s.Builds {
		now, rootsNow := having[b.label()], rootsOf[b.label()]
		gained, lost := only(now, before), only(before, now)
		gained, lost = withoutMoved(gained, lost, rootsBefore, rootsNow), withoutMoved(lost, gained, rootsNow, rootsBefore)
		if len(gained)+len(lost) > 0 {
			s.Changes = append(s.Changes, Shift{b, len(now), gained, lost})
		}
		before, rootsBefore = now, rootsNow
		for f := range unchecked[b.label()] {
			unread[f.Path] = true
		}
	}
	s.Unchecked = len(unread)
	return nil
}

// only lists the files that are among these and not among those.
func only(these, those map[Place]bool) []Place {
	places := slices.DeleteFunc(slices.Collect(maps.Keys(these)), func(p Place) bool { return those[p] })
	slices.SortFunc(places, func(a, b Place) int { return cmp.Or(cmp.Compare(a.Root, b.Root), cmp.Compare(a.Path, b.Path)) })
	return places
}

// withoutMoved leaves out the files of one build that the other has under a root of another name,
// as when each build lies in a folder of its own.
func withoutMoved(ours, theirs []Place, theirRoots, ourRoots map[Place]bool) []Place {
	moved := map[string]int{}
	for _, p := range theirs {
		if !ourRoots[Place{Root: p.Root}] {
			moved[p.Path]++
		}
	}
	left := []Place{}
	for _, p := range ours {
		if !theirRoots[Place{Root: p.Root}] && moved[p.Path] > 0 {
			moved[p.Path]--
			continue
		}
		left = append(left, p)
	}
	return left
}
