package vulkan

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/base/textfile"
)

// BuiltIn returns the profiles that need no file.
func BuiltIn() []*Target { return builtIn() }

// FindBuiltIn returns the built-in profile with this name or published name, or nil.
func FindBuiltIn(name string) *Target {
	matches := func(candidate string) bool { return strings.EqualFold(candidate, name) }
	for _, t := range builtIn() {
		if matches(t.Name) || slices.ContainsFunc(t.Published, matches) {
			return t
		}
	}
	return nil
}

// Load returns the targets that spec names: a built-in profile, a file, FILE:NAME, or a folder of
// files, with its subfolders. A relative path is taken from dir. Files are read for the facts
// that are asked, and for those that capabilities and pipelines need.
func Load(spec, dir string, asked []Key) ([]*Target, error) {
	if t := FindBuiltIn(spec); t != nil {
		return []*Target{t}, nil
	}
	path := spec
	if !filepath.IsAbs(spec) {
		path = filepath.Join(dir, spec)
	}
	v := newVocabulary(asked)
	info, err := os.Stat(path)
	switch colon := strings.LastIndexByte(path, ':'); {
	case err == nil && info.IsDir():
		return v.loadFolder(path)
	case err == nil:
		return v.loadFile(path, "", nil)
	case colon > len(filepath.VolumeName(path)):
		return v.loadFile(path[:colon], path[colon+1:], nil)
	}
	var names []string
	for _, t := range builtIn() {
		names = append(names, t.Name)
	}
	return nil, fmt.Errorf("profile %q is neither built in nor a file%s (spvdb profiles lists them)", spec, suggest.Hint(spec, names))
}

func readProfileFile(path string) (*profileFile, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return parseProfileFile(path, data)
}

// loadFile returns the named profile, or every profile in the file when name is empty.
// Parents may also be in the files named by others.
func (v *vocabulary) loadFile(path, name string, others []string) (targets []*Target, err error) {
	f, err := readProfileFile(path)
	if err != nil {
		return nil, err
	}
	names := f.names()
	if name != "" {
		all := slices.Sorted(maps.Keys(f.Profiles))
		i := slices.IndexFunc(all, func(candidate string) bool { return strings.EqualFold(candidate, name) })
		if i < 0 {
			return nil, fmt.Errorf("%s has no profile %q; it has %s", path, name, strings.Join(all, ", "))
		}
		names = all[i : i+1]
	}
	r := resolver{vocabulary: v, done: map[string]*Target{}, dir: filepath.Dir(path), others: others}
	for _, name := range names {
		t, err := r.resolve(f, name)
		if err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	return targets, nil
}

// maxChoices is well above the 16 combinations of the largest published profile.
const maxChoices = 256

// resolver merges a profile with its parents, which are in its file, beside it, or built in.
type resolver struct {
	vocabulary *vocabulary
	done       map[string]*Target // nil while a profile is being resolved
	dir        string
	others     []string // files to search after those in dir
}

func (r *resolver) resolve(f *profileFile, name string) (*Target, error) {
	if t, started := r.done[name]; t != nil {
		return t, nil
	} else if started {
		return nil, fmt.Errorf("profile %s requires itself", name)
	}
	r.done[name] = nil
	t, err := r.build(f, name)
	if err != nil {
		return nil, fmt.Errorf("%s: profile %s: %w", f.path, name, err)
	}
	r.done[name] = t
	return t, nil
}

func (r *resolver) build(f *profileFile, name string) (*Target, error) {
	p := f.Profiles[name]
	api, err := parseAPIVersion(p.APIVersion)
	if err != nil {
		return nil, err
	}
	t := &Target{Name: name, API: api, Choices: []Facts{{}}}
	for _, parentName := range p.Parents {
		parent, err := r.parent(f, parentName)
		if err != nil {
			return nil, err
		}
		t.API = max(t.API, parent.API)
		if err := t.require(parent.Choices); err != nil {
			return nil, err
		}
	}
	for _, names := range p.Blocks {
		alternatives, err := f.facts(r.vocabulary, names)
		if err != nil {
			return nil, err
		}
		if err := t.require(alternatives); err != nil {
			return nil, err
		}
	}
	t.IsReport = t.Choices[0][vendorKey] != 0
	return t, nil
}

func (f *profileFile) facts(v *vocabulary, blocks []string) (alternatives []Facts, err error) {
	for _, name := range blocks {
		b, ok := f.Blocks[name]
		if !ok {
			return nil, fmt.Errorf(`"capabilities" has no block %q`, name)
		}
		facts, err := b.facts(v)
		if err != nil {
			return nil, fmt.Errorf("block %s: %w", name, err)
		}
		alternatives = append(alternatives, facts)
	}
	return alternatives, nil
}

// require combines each choice so far with each alternative.
func (t *Target) require(alternatives []Facts) error {
	switch {
	case len(alternatives) == 0:
		return errors.New("it has an empty list of alternatives")
	case len(t.Choices)*len(alternatives) > maxChoices:
		return fmt.Errorf("its alternatives make more than %d combinations", maxChoices)
	}
	var choices []Facts
	for _, choice := range t.Choices {
		for _, alternative := range alternatives {
			merged := choice.mergedWith(alternative)
			if !slices.ContainsFunc(choices, func(other Facts) bool { return maps.Equal(other, merged) }) {
				choices = append(choices, merged)
			}
		}
	}
	t.Choices = choices
	return nil
}

func (r *resolver) parent(f *profileFile, name string) (*Target, error) {
	if _, ok := f.Profiles[name]; ok {
		return r.resolve(f, name)
	}
	beside, _, _ := listFolder(r.dir) // with nothing readable beside it, the parent may still be built in
	for _, path := range slices.Concat(beside, r.others) {
		sibling, err := readProfileFile(path)
		if err == nil && sibling.Profiles[name].APIVersion != "" {
			return r.resolve(sibling, name)
		}
	}
	if t := FindBuiltIn(name); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("it requires profile %s, which is not built in, in this file or in a readable file beside it", name)
}
