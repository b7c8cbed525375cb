// Package build compiles the variants that a policy asks for, and keeps them in its project's cache.
package build

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/bundle"
	"github.com/spvdb/spvdb/internal/input/compile"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
)

// DefaultMostVariants is hours of work for a workstation.
const DefaultMostVariants = 1 << 16

// tableDefine holds the name of a variant's table among its defines. No macro can have that name.
const tableDefine = "shaders.name"

// source is a file, and the tables that ask for it.
type source struct {
	path   string // from the project's folder
	tables []*policy.ShadersTable
}

// sourcesOf lists them in order of path. With an error it still has those that were found.
func sourcesOf(p *policy.Policy) (sources []source, err error) {
	if len(p.Shaders) == 0 {
		return nil, fmt.Errorf(`%s has no [[shaders]] table; add one with, for a start, sources = ["shaders/*.frag"]`, p.Path())
	}
	project := &bundle.Project{Dir: p.Dir()}
	tables := map[string][]*policy.ShadersTable{}
	for i := range p.Shaders {
		table := &p.Shaders[i]
		for _, glob := range table.Globs() {
			files, failure := matches(project, glob, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
			if len(files) == 0 && failure == nil {
				failure = errors.New("no file matches it")
			}
			if failure != nil && err == nil {
				err = fmt.Errorf("%s: shaders %d: %s: %w", p.Path(), i+1, glob, failure)
			}
			for _, file := range files {
				if !slices.Contains(tables[file], table) {
					tables[file] = append(tables[file], table)
				}
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(tables)) {
		sources = append(sources, source{file, tables[file]})
	}
	return sources, err
}

// recipe stands for what the policy asks of the source.
func (s source) recipe() string {
	hash := sha256.New()
	for _, t := range s.tables {
		fmt.Fprintf(hash, "%q %q %q", t.Name, t.Compiler, t.Flags)
		for _, choice := range t.Choices() {
			for _, value := range choice.Values {
				fmt.Fprintf(hash, "%s %t %q", choice.Macro, value.Known, value.V)
			}
		}
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

func (s source) includes(project *bundle.Project) compile.Includes {
	var dirs []string
	for _, t := range s.tables {
		dirs = append(dirs, compile.IncludeDirs(t.Flags)...)
	}
	return compile.FindIncludes(project, s.path, dirs)
}

// checkCount refuses too many variants before it has made any.
func checkCount(sources []source, most int) error {
	total := 0.0 // no integer holds the product of a hundred switches
	for _, s := range sources {
		for _, t := range s.tables {
			count := 1.0
			for _, choice := range t.Choices() {
				count *= float64(len(choice.Values))
			}
			total += count
		}
	}
	if total > float64(most) {
		return fmt.Errorf("it asks for %.10g variants, and the limit is %d; split its defines among tables, or raise --max-variants", total, most)
	}
	return nil
}

// variant is one module to make.
type variant struct {
	bundle.Variant
	command  compile.Command
	needs    []string
	messages []compile.Message
	module   string // the file that it was compiled to in this run, if it was
	isCached bool
}

func (s source) variants(ctx context.Context, tools *compile.Toolbox) (all []*variant, err error) {
	keys := map[string]string{}
	for _, t := range s.tables {
		command, err := tools.Command(ctx, t.Compiler, s.path, t.Flags)
		if err != nil {
			return nil, err
		}
		for _, defines := range combinations(t.Choices()) {
			v := &variant{command: command.With(defines)}
			v.Name, v.Key, v.Defines = render.Join(",", t.Name, nameOf(defines)), v.command.Key(), defines
			if t.Name != "" {
				v.Defines[tableDefine] = t.Name
			}
			if key, taken := keys[v.Name]; !taken {
				all, keys[v.Name] = append(all, v), v.Key
			} else if key != v.Key {
				return nil, errors.New("two tables compile " + s.path + " with the same defines in different ways; give each a name")
			}
		}
	}
	for _, v := range all {
		if v.Name == "" && len(all) > 1 {
			v.Name = "(none)"
		}
	}
	return all, nil
}

func combinations(choices []policy.Choice) []provenance.Defines {
	all := []provenance.Defines{{}}
	for _, choice := range choices {
		var longer []provenance.Defines
		for _, start := range all {
			for _, value := range choice.Values {
				defines := maps.Clone(start)
				if value.Known {
					defines[choice.Macro] = value.V
				}
				longer = append(longer, defines)
			}
		}
		all = longer
	}
	return all
}

// nameOf has nothing in it that a file's name cannot.
func nameOf(defines provenance.Defines) string {
	var pairs []string
	for _, macro := range slices.Sorted(maps.Keys(defines)) {
		pairs = append(pairs, macro+"="+url.QueryEscape(defines[macro]))
	}
	return strings.Join(pairs, ",")
}

// matches returns the paths from the project's folder that a pattern covers, but none in a cache.
func matches(project *bundle.Project, glob string, options ...doublestar.GlobOption) (found []string, err error) {
	base, rest := doublestar.SplitPattern(glob)
	options = append(options, doublestar.WithNoFollow())
	files, err := doublestar.Glob(os.DirFS(project.OnDisk(base)), rest, options...)
	for _, file := range files {
		file = path.Join(base, file)
		if !strings.Contains("/"+file+"/", "/"+bundle.CacheDir+"/") && !strings.Contains("/"+file+"/", "/.git/") {
			found = append(found, file)
		}
	}
	return found, err
}
