package diff

import (
	"cmp"
	"slices"
	"strings"
)

// Rename is a file that moved. The other lists have it under its new path.
type Rename struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// likenesses are the signs that two files are one, surest first. Each gives a key, which counts
// only if no other file of either build has it.
var likenesses = []func(f *file) string{
	func(f *file) string { return f.sha256 },
	func(f *file) string { return f.codeHash },
	func(f *file) string { return f.codeHash + pathEnd(f.Path, 1) },
	func(f *file) string { return pathEnd(f.Path, 1) },
	func(f *file) string { return pathEnd(f.Path, 2) },
	func(f *file) string { return pathEnd(f.Path, 3) },
}

func pathEnd(path string, names int) string {
	parts := strings.Split(path, "/")
	return strings.Join(parts[max(len(parts)-names, 0):], "/")
}

// followRenames pairs the files that have a new path.
func (p *pairing) followRenames() {
	old, current := &p.builds[oldSide], &p.builds[newSide]
	for _, keyOf := range likenesses {
		if !p.bothHaveUnpaired() {
			return
		}
		gone := uniqueBy(old.files, keyOf)
		for key, after := range uniqueBy(current.files, keyOf) {
			if before := gone[key]; isLone(before) && isLone(after) && alikeInSize(before, after) {
				join(before, after)
				p.moved = append(p.moved, after)
			}
		}
	}
}

func isLone(f *file) bool { return f != nil && f.twin == nil && f.module != 0 }

func alikeInSize(a, b *file) bool {
	return a.size <= 2*b.size && b.size <= 2*a.size
}

func (p *pairing) renames() []Rename {
	renames := []Rename{}
	for _, f := range p.moved {
		renames = append(renames, Rename{p.nameOf(f.twin), p.nameOf(f)})
	}
	slices.SortFunc(renames, func(a, b Rename) int { return cmp.Compare(a.New, b.New) })
	return renames
}
