// Package coverage says which targets run every shader, and which fixes win the most of the others.
package coverage

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// Gatherer takes an audit's findings one at a time, and keeps only which files and problems stop
// which targets. Seventy targets on a large corpus make too many findings to hold.
type Gatherer struct {
	targets   []string
	files     map[provenance.File]*blockedFile
	blockers  map[blockerKey]*blocker
	byProblem map[*verdict.Problem]stop

	lastFile    *provenance.File
	lastBlocked *blockedFile
}

type blockedFile struct {
	provenance.File
	targets  big.Int // a bit for each that it stops
	blockers []*blocker
}

type blockerKey struct{ rule, subject string }

type blocker struct {
	blockerKey
	targets big.Int
	files   int
}

// stop is what one problem means for coverage.
type stop struct {
	blocker *blocker
	targets *big.Int
}

// NewGatherer starts with every target passing.
func NewGatherer(targets []string) *Gatherer {
	return &Gatherer{
		targets:   targets,
		files:     map[provenance.File]*blockedFile{},
		blockers:  map[blockerKey]*blocker{},
		byProblem: map[*verdict.Problem]stop{},
	}
}

// Add takes one finding. A warning stops nothing.
func (g *Gatherer) Add(f verdict.Finding) {
	if f.Severity != finding.Error {
		return
	}
	file := g.blocked(f.File)
	stop := g.stopOf(f.Problem)
	file.targets.Or(&file.targets, stop.targets)
	if !slices.Contains(file.blockers, stop.blocker) {
		file.blockers = append(file.blockers, stop.blocker)
		stop.blocker.files++
	}
}

func (g *Gatherer) blocked(f *provenance.File) *blockedFile {
	if f != g.lastFile {
		if g.files[*f] == nil {
			g.files[*f] = &blockedFile{File: *f}
		}
		g.lastFile, g.lastBlocked = f, g.files[*f]
	}
	return g.lastBlocked
}

func (g *Gatherer) stopOf(p *verdict.Problem) stop {
	s, known := g.byProblem[p]
	if known {
		return s
	}
	key := blockerKey{p.Rule, p.SharedSubject()}
	if g.blockers[key] == nil {
		g.blockers[key] = &blocker{blockerKey: key}
	}
	s = stop{g.blockers[key], new(big.Int)}
	for i, name := range g.targets {
		if p.Profile == "" || p.Profile == name {
			s.targets.SetBit(s.targets, i, 1)
		}
	}
	s.blocker.targets.Or(&s.blocker.targets, s.targets)
	g.byProblem[p] = s
	return s
}

func (b *blocker) name() string { return cmp.Or(b.subject, b.rule) }
