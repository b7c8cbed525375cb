package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
)

// Kind is what a build did to a file.
type Kind string

// The kinds of change.
const (
	Added      Kind = "added"
	Changed    Kind = "changed"
	Removed    Kind = "removed"
	Unreadable Kind = "unreadable"
)

// Shader is the history of one path.
type Shader struct {
	Path    string   `json:"path"`
	Changes []Change `json:"changes"`
	Builds  []Build  `json:"-"` // that were looked at
}

// Change is a build in which a file first appears, changes its code or goes.
type Change struct {
	Build
	Kind     Kind   `json:"change"`
	Root     string `json:"root"`
	SHA256   string `json:"sha256,omitempty"`
	CodeHash string `json:"code_hash,omitempty"`
	ModuleID int64  `json:"-"` // 0 for a file that is removed or unreadable
	Facts

	// These are against the last change that had a module, and empty for one that has none.
	NeedsGained  []Need   `json:"needs_gained"`
	NeedsLost    []Need   `json:"needs_lost"`
	NewHazards   []Hazard `json:"new_hazards"`
	FixedHazards []Hazard `json:"fixed_hazards"`

	before Facts
}

// OfShader follows the file that x names through some builds of a corpus, which [Through] gives.
// A change of debug information alone is none.
func OfShader(ctx context.Context, db corpus.Corpus, builds []Build, x string) (*Shader, error) {
	versions, err := follow(db, x)
	if err != nil {
		return nil, err
	}
	s := &Shader{Changes: []Change{}, Builds: builds}
	for _, v := range versions {
		s.Path = v.Path
	}
	var last version
	for _, b := range builds {
		v := versions[b.label()]
		if kind := changeBetween(last, v); kind != "" {
			c := Change{Build: b, Kind: kind, Root: cmp.Or(v.Root, last.Root), SHA256: v.sha256, CodeHash: v.codeHash, ModuleID: v.moduleID}
			c.Error = v.failure
			s.Changes = append(s.Changes, c)
		}
		last = v
	}
	return s, s.addFacts(ctx, db)
}

// changeBetween takes a zero version for a file that is not there.
func changeBetween(before, after version) Kind {
	switch {
	case before.Path == after.Path && before.codeHash == after.codeHash:
		return ""
	case after.Path == "":
		return Removed
	case after.moduleID == 0:
		return Unreadable
	case before.Path == "":
		return Added
	}
	return Changed
}

func (s *Shader) addFacts(ctx context.Context, db corpus.Corpus) error {
	var ids []int64
	for _, c := range s.Changes {
		if c.ModuleID != 0 && !slices.Contains(ids, c.ModuleID) {
			ids = append(ids, c.ModuleID)
		}
	}
	facts, err := readFacts(ctx, db, ids)
	if err != nil {
		return err
	}
	var before Facts
	for i := range s.Changes {
		c := &s.Changes[i]
		if c.ModuleID == 0 {
			c.Facts = noFacts(c.Error)
			c.compareWith(c.Facts)
			continue
		}
		c.Facts = facts[c.ModuleID]
		c.compareWith(before)
		before = c.Facts
	}
	return nil
}

func (c *Change) compareWith(before Facts) {
	c.before = before
	sameNeed := func(a, b Need) bool { return a == b }
	c.NeedsGained, c.NewHazards = without(c.Needs, before.Needs, sameNeed), without(c.Hazards, before.Hazards, Hazard.isLike)
	c.NeedsLost, c.FixedHazards = []Need{}, []Hazard{}
	if c.Error == "" { // else they may only have been missed
		c.NeedsLost, c.FixedHazards = without(before.Needs, c.Needs, sameNeed), without(before.Hazards, c.Hazards, Hazard.isLike)
	}
}

// without returns what is left of these when each of those has taken one that is like it.
func without[T any](these, those []T, alike func(a, b T) bool) []T {
	left := append([]T{}, these...)
	for _, that := range those {
		if i := slices.IndexFunc(left, func(this T) bool { return alike(this, that) }); i >= 0 {
			left = slices.Delete(left, i, i+1)
		}
	}
	return left
}
