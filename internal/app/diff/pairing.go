package diff

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spvdb/spvdb/internal/base/render"
)

// pair is a file in both builds. One side is nil for a file that was added or removed.
type pair struct {
	name  string
	files [2]*file
}

// pairing finds which file of the new build each of the old one has become.
type pairing struct {
	*builds
	repeated map[string]bool // the paths that a build has more than once
	moved    []*file         // of the new build, whose twins were somewhere else
}

// pairFiles returns every file of both builds, in order of name.
// With anyName, two builds of one file each have the same file.
func (b *builds) pairFiles(anyName bool) (pairs []pair, p *pairing, err error) {
	p = &pairing{builds: b, repeated: map[string]bool{}}
	before, after := b[oldSide].files, b[newSide].files
	if anyName && len(before) == 1 && len(after) == 1 {
		join(before[0], after[0])
	} else {
		p.byPath()
		p.byRoot()
		p.byUnpackedPath()
		if err := p.byDefines(); err != nil {
			return nil, nil, err
		}
		p.followRenames()
	}
	pairs = make([]pair, 0, len(after))
	for _, f := range after {
		pairs = append(pairs, pair{p.nameOf(f), [2]*file{f.twin, f}})
	}
	for _, f := range b[oldSide].unpaired() {
		pairs = append(pairs, pair{p.nameOf(f), [2]*file{oldSide: f}})
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.name, b.name) })
	return pairs, p, nil
}

func join(before, after *file) { before.twin, after.twin = after, before }

func (b *build) unpaired() (files []*file) {
	for _, f := range b.files {
		if f.twin == nil {
			files = append(files, f)
		}
	}
	return files
}

func (b *builds) bothHaveUnpaired() bool {
	return len(b[oldSide].unpaired()) > 0 && len(b[newSide].unpaired()) > 0
}

// uniqueBy returns files by key, and nil for a key that several have.
func uniqueBy(files []*file, keyOf func(*file) string) map[string]*file {
	unique := make(map[string]*file, len(files))
	for _, f := range files {
		key := keyOf(f)
		if _, taken := unique[key]; taken {
			f = nil
		}
		unique[key] = f
	}
	return unique
}

// byPath pairs the files whose path is theirs alone in both builds.
func (p *pairing) byPath() {
	var unique [2]map[string]*file
	for side := range p.builds {
		unique[side] = uniqueBy(p.builds[side].files, func(f *file) string { return f.Path })
		for path, f := range unique[side] {
			if f == nil {
				p.repeated[path] = true
			}
		}
	}
	joinAlike(unique)
}

// joinAlike pairs the files that have the same key, and returns the new ones.
func joinAlike(unique [2]map[string]*file) (joined []*file) {
	for key, after := range unique[newSide] {
		if before := unique[oldSide][key]; before != nil && after != nil {
			join(before, after)
			joined = append(joined, after)
		}
	}
	return joined
}

// hasLabels reports whether a side holds several builds or games, whose labels then keep files apart.
func (b *builds) hasLabels() bool { return len(b[oldSide].labels) > 1 || len(b[newSide].labels) > 1 }

func (b *builds) labelOf(f *file) string {
	if b.hasLabels() {
		return f.Label
	}
	return ""
}

func (p *pairing) nameOf(f *file) string {
	if !p.repeated[f.Path] {
		return f.Path
	}
	where := f.File
	where.Label = p.labelOf(f)
	return where.String()
}

// rootSpelling gives a root a name that the same root of another build may share.
type rootSpelling func(b *build, root string) string

// rootSpellings has the surest first. Two builds seldom lie in one place: v1/pc and v2/pc are the same root.
var rootSpellings = []rootSpelling{
	func(b *build, root string) string { return filepath.ToSlash(b.roots[root]) },
	func(_ *build, root string) string { return root },
	(*build).belowCommonFolder,
	(*build).ownWords,
	func(b *build, root string) string { return pathEnd(filepath.ToSlash(b.roots[root]), 2) },
	func(b *build, root string) string { return filepath.Base(b.roots[root]) },
}

// byRoot pairs what is left by root and path. Then, where one file of a path is left in each build, its root was renamed.
func (p *pairing) byRoot() {
	for _, spell := range rootSpellings {
		p.bySpelling(spell)
	}
	p.moved = p.bySpelling(func(*build, string) string { return "" })
}

func (p *pairing) bySpelling(spell rootSpelling) (joined []*file) {
	var unique [2]map[string]*file
	for side := range p.builds {
		b := &p.builds[side]
		folders := map[string]string{}
		for root := range b.roots {
			if folder := spell(b, root); folder != "" && folder != "." {
				folders[root] = folder + "/"
			}
		}
		unique[side] = uniqueBy(b.unpaired(), func(f *file) string { return p.labelOf(f) + "\x00" + folders[f.Root] + f.Path })
	}
	return joinAlike(unique)
}

// byUnpackedPath pairs a variant, or a member of an archive, with the file that it is written out as.
func (p *pairing) byUnpackedPath() {
	var unique [2]map[string]*file
	for side := range p.builds {
		unique[side] = uniqueBy(p.builds[side].unpaired(), func(f *file) string {
			return p.labelOf(f) + "\x00" + strings.TrimSuffix(strings.ReplaceAll(f.Path, "!/", "/"), ".spv")
		})
	}
	p.moved = append(p.moved, joinAlike(unique)...)
}

// belowCommonFolder returns a root's path from the folder that holds all the roots of its build.
func (b *build) belowCommonFolder(root string) string {
	names := strings.Split(filepath.ToSlash(b.roots[root]), "/")
	shared := len(names)
	for _, dir := range b.roots {
		others := strings.Split(filepath.ToSlash(dir), "/")
		shared = min(shared, len(others))
		for !slices.Equal(names[:shared], others[:shared]) {
			shared--
		}
	}
	return strings.Join(names[shared:], "/")
}

// ownWords returns the words of a root that some other root of its build lacks: "pc" of out/pc-v1, beside out/mobile-v1.
func (b *build) ownWords(root string) string {
	inEveryRoot := func(word string) bool {
		for _, dir := range b.roots {
			if !slices.Contains(wordsOf(dir), word) {
				return false
			}
		}
		return true
	}
	return strings.Join(slices.DeleteFunc(wordsOf(b.roots[root]), inEveryRoot), "/")
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// doubt says why an added file may be no new one, but one whose twin cannot be told. It is empty if there is none.
func (p *pairing) doubt() string {
	added := map[string][]*file{}
	for _, f := range p.builds[newSide].unpaired() {
		if p.repeated[f.Path] {
			added[f.Path] = append(added[f.Path], f)
		}
	}
	old := &p.builds[oldSide]
	for _, before := range old.files {
		for _, after := range added[before.Path] {
			switch {
			case p.hasLabels() && !old.labels[after.Label]:
				return fmt.Sprintf("cannot tell which build to compare %s with: the old side has %s, and the new one %s; "+
					"name one of each, with @LABEL or --label", after.Path, old.describeLabels(), p.builds[newSide].describeLabels())
			case before.twin == nil && p.labelOf(before) == p.labelOf(after):
				return fmt.Sprintf("cannot tell which root of the old build %s belongs with; compare one root at a time", p.nameOf(after))
			}
		}
	}
	return ""
}

func (b *build) describeLabels() string {
	const listed = 5
	var quoted []string
	for _, label := range slices.Sorted(maps.Keys(b.labels)) {
		quoted = append(quoted, fmt.Sprintf("%q", label))
	}
	if len(quoted) == 1 && b.labels[""] {
		return "no label"
	}
	return render.Few(quoted, listed)
}
