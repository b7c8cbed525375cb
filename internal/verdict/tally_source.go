package verdict

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/sourcepath"
)

// sourceOf returns the source whose variants one line stands for, or "" if a finding needs a line for its own
// file. Without the text of its line, a hazard's identity is too weak to be known in another variant.
func (t *baselineTally) sourceOf(f Finding) string {
	if f.SourceText == "" || !t.result.IsHazard(f.Rule) {
		return ""
	}
	name := cmp.Or(t.result.variants.of[*f.File].Source, f.SourceFile)
	if file := t.result.Sources().Find(f.File, name); file != "" {
		return fspath.SlashedFrom(t.dir, file)
	}
	return sourcepath.Portable(name)
}

func (a Accepted) sourceKey() Accepted {
	return Accepted{Source: path.Base(a.Source), Label: a.Label, Rule: strings.ToLower(a.Rule), Entry: a.Entry}
}

// linesOfSource returns the lines that stand for every variant of a finding's source.
func (t *baselineTally) linesOfSource(found Accepted) []int {
	if found.Source == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.byKey[found.sourceKey()]), func(i int) bool {
		line := t.lines[i]
		// An identity covers the subject, whose name may be an id that differs among variants.
		isAnother := line.Identity == "" && !strings.EqualFold(line.Subject, found.Subject)
		return isAnother || !line.isAbout(found) || !t.isSameSource(line.Source, found.Source)
	})
}

// isSameSource lets a job that has no sources at hand share a baseline with one that has.
func (t *baselineTally) isSameSource(listed, found string) bool {
	if listed == found {
		return true
	}
	_, err := os.Stat(t.absolute(listed))
	return err != nil && sourcepath.MayBeSame(listed, found)
}

// oncePerSource keeps one line of those that variants share: that of the file which the baseline
// names already, so that a new variant does not change it.
func (t *baselineTally) oncePerSource(found []Accepted) (kept []Accepted) {
	indexes := map[Accepted]int{}
	for _, line := range found {
		if line.Source == "" {
			kept = append(kept, line)
			continue
		}
		shared := line
		shared.Path, shared.Subject = "", ""
		index, seen := indexes[shared]
		isListed := func(i int) bool { return t.lines[i] == line }
		switch {
		case !seen:
			indexes[shared], kept = len(kept), append(kept, line)
		case slices.ContainsFunc(t.byKey[line.key()], isListed):
			kept[index] = line
		}
	}
	return kept
}
