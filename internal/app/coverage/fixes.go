package coverage

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
)

// step is some files to mend, and the targets that then pass.
type step struct {
	kinds   [][]*blockedFile
	files   int
	targets []int
	weight  float64
}

// compareYield orders steps by what they win for each file. Targets with no players still count
// for more than nothing.
func compareYield(a, b step) int {
	return cmp.Or(
		cmp.Compare(a.weight*float64(b.files), b.weight*float64(a.files)),
		cmp.Compare(len(a.targets)*b.files, len(b.targets)*a.files),
	)
}

// waiting is the failing targets that the same files stop.
type waiting struct {
	targets []int
	weight  float64
	kinds   *big.Int // a bit for each kind of file that is still to be mended
}

// planner works on kinds of file: those that stop the same targets are only worth mending together.
type planner struct {
	kinds   [][]*blockedFile
	waiting []*waiting
}

func newPlanner(files []*blockedFile, weights []float64) *planner {
	byTargets := map[string][]*blockedFile{}
	for _, file := range files {
		key := string(file.targets.Bytes())
		byTargets[key] = append(byTargets[key], file)
	}
	p := &planner{}
	for _, key := range slices.Sorted(maps.Keys(byTargets)) {
		p.kinds = append(p.kinds, byTargets[key])
	}
	byKinds := map[string]*waiting{}
	for target, weight := range weights {
		kinds := new(big.Int)
		for i, kind := range p.kinds {
			kinds.SetBit(kinds, i, kind[0].targets.Bit(target))
		}
		if kinds.Sign() == 0 {
			continue
		}
		key := string(kinds.Bytes())
		if byKinds[key] == nil {
			byKinds[key] = &waiting{kinds: kinds}
			p.waiting = append(p.waiting, byKinds[key])
		}
		byKinds[key].targets = append(byKinds[key].targets, target)
		byKinds[key].weight += weight
	}
	return p
}

// steps wins every target. The best order is NP-hard to find, so each step mends all that stops
// some one target, choosing the one that yields most.
func (p *planner) steps() (steps []step) {
	for len(p.waiting) > 0 {
		steps = append(steps, p.mend(p.best()))
	}
	return steps
}

func (p *planner) best() *big.Int {
	var best step
	var kinds *big.Int
	for _, w := range p.waiting {
		candidate := p.try(w.kinds)
		order := cmp.Or(compareYield(candidate, best), cmp.Compare(best.files, candidate.files))
		if kinds == nil || order > 0 {
			best, kinds = candidate, w.kinds
		}
	}
	return new(big.Int).Set(kinds)
}

// try returns what mending these kinds of file would win.
func (p *planner) try(kinds *big.Int) (s step) {
	for i, files := range p.kinds {
		if kinds.Bit(i) == 1 {
			s.kinds = append(s.kinds, files)
			s.files += len(files)
		}
	}
	var left big.Int
	for _, w := range p.waiting {
		if left.AndNot(w.kinds, kinds).Sign() == 0 {
			s.targets = append(s.targets, w.targets...)
			s.weight += w.weight
		}
	}
	return s
}

func (p *planner) mend(kinds *big.Int) step {
	s := p.try(kinds)
	for _, w := range p.waiting {
		w.kinds.AndNot(w.kinds, kinds)
	}
	p.waiting = slices.DeleteFunc(p.waiting, func(w *waiting) bool { return w.kinds.Sign() == 0 })
	return s
}
