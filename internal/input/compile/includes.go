package compile

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/internal/input/bundle"
)

// Includes is what the text of a source says that any of its variants may read.
type Includes struct {
	// Paths has the source, and each place where an include is or would be found.
	Paths []string
	// Computed says that a macro names an include, so that Paths may lack some.
	Computed bool
}

// IncludeDirs returns the folders that flags give to search.
func IncludeDirs(flags []string) (dirs []string) {
	for i, flag := range flags {
		if dir, found := strings.CutPrefix(flag, "-I"); found && dir != "" {
			dirs = append(dirs, filepath.ToSlash(dir))
		} else if i > 0 && flags[i-1] == "-I" {
			dirs = append(dirs, filepath.ToSlash(flag))
		}
	}
	return dirs
}

var includeLine = pattern.Lazy(`#[ \t]*include\b[ \t]*(?:["<]([^">\r\n]+))?`)

// FindIncludes heeds no condition and no comment, so it errs towards too many. It has the project
// look at each file, so that one that is saved while a compiler runs counts as changed afterwards.
func FindIncludes(project *bundle.Project, source string, dirs []string) (found Includes) {
	const most = 1 << 16 // a link to a folder above gives each file names with no end
	seen := map[string]bool{}
	var visit func(file string, dirs []string)
	visit = func(file string, dirs []string) {
		if seen[file] || len(seen) > most {
			return
		}
		seen[file] = true
		if project.File(file).Hash == "" {
			return
		}
		text, _ := textfile.Read(project.OnDisk(file)) // the compiler will say why not
		if own := path.Dir(file); !slices.Contains(dirs, own) {
			dirs = append(slices.Clip(dirs), own) // some search the folder of each file that led here
		}
		for _, match := range includeLine().FindAllSubmatch(text, -1) {
			switch name := strings.ReplaceAll(string(match[1]), `\`, "/"); {
			case name == "":
				found.Computed = true
			case filepath.IsAbs(name):
				visit(name, dirs)
			default:
				for _, dir := range dirs {
					visit(tidy(project, dir+"/"+name), dirs)
				}
			}
		}
	}
	visit(source, append([]string{"."}, dirs...))
	found.Paths = slices.Sorted(maps.Keys(seen))
	return found
}

// tidy returns the shortest path to a file, unless a link on the way makes that another file.
func tidy(project *bundle.Project, file string) string {
	clean := path.Clean(file)
	if !strings.Contains(file, "/../") {
		return clean
	}
	info, err := os.Stat(project.OnDisk(file))
	if other, otherErr := os.Stat(project.OnDisk(clean)); err == nil && (otherErr != nil || !os.SameFile(info, other)) {
		return file
	}
	return clean
}

// Needs returns the paths on which a variant depends, given those that its compiler says it read.
func (i Includes) Needs(project *bundle.Project, read []string) []string {
	var needs []string
	isExact := len(read) > 0
	for _, file := range read {
		if file = tidy(project, filepath.ToSlash(file)); project.File(file).Hash != "" {
			needs = append(needs, file)
		} else {
			isExact = false // glslc does not escape the spaces in a name
		}
	}
	for _, file := range i.Paths {
		if !isExact || project.File(file).Hash == "" {
			needs = append(needs, file)
		}
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

var (
	makeWord    = pattern.Lazy(`(?:\\ |\S)+`)
	makeEscapes = strings.NewReplacer(`\ `, " ", `\#`, "#", `\:`, ":", "$$", "$")
)

// prerequisites reads a rule for Make.
func prerequisites(rule string) (files []string) {
	_, list, _ := strings.Cut(rule, ": ")
	for _, word := range makeWord().FindAllString(list, -1) {
		if word != `\` {
			files = append(files, makeEscapes.Replace(word))
		}
	}
	return files
}
