package listing

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/walk"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Filter picks files. One must fit any of the patterns and of the stages, and all of the rest.
type Filter struct {
	Patterns     []string // a glob as in ingest, or any part of the path
	Stages       []string
	Capabilities []string // declared or implied
	Bindings     []string // SET:BINDING, BINDING, or the name of a variable, its type or a descriptor type
	Defines      []string // NAME or NAME=VALUE
	// Bars names a bar of some of the overview's charts, by their keys.
	Bars map[string]string
	// Only, unless it is nil, has all the files that may be listed.
	Only map[provenance.File]bool
}

// condition is SQL over files f.
type condition struct {
	terms []string
	args  []driver.Value
}

func (c *condition) and(term string, args ...driver.Value) {
	c.terms, c.args = append(c.terms, "("+term+")"), append(c.args, args...)
}

func (c *condition) String() string {
	return strings.Join(append([]string{"true"}, c.terms...), " AND ")
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

func (f Filter) hasGlobs() bool { return slices.ContainsFunc(f.Patterns, isGlob) }

var likeEscaper = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// condition has the patterns only if none is a glob.
func (f Filter) condition() (c condition, err error) {
	if len(f.Patterns) > 0 && !f.hasGlobs() {
		for _, part := range f.Patterns {
			c.args = append(c.args, "%"+likeEscaper.Replace(strings.TrimPrefix(part, "./"))+"%")
		}
		const hasPart = `iif(f.root = '.', '', f.root || '/') || f.path LIKE ? ESCAPE '\'`
		c.and(strings.Join(slices.Repeat([]string{hasPart}, len(f.Patterns)), " OR "))
	}
	stages, err := reflect.StagesNamed(f.Stages)
	if err != nil {
		return c, err
	}
	if len(stages) > 0 {
		for _, stage := range stages {
			c.args = append(c.args, stage.String())
		}
		c.and("f.module_id IN (SELECT module_id FROM entry_points WHERE stage IN (?" + strings.Repeat(", ?", len(stages)-1) + "))")
	}
	for _, name := range f.Capabilities {
		capability, err := reflect.EnumerantNamed(spv.KindCapability, name)
		if err != nil {
			return c, err
		}
		c.and("f.module_id IN (SELECT module_id FROM effective_capabilities WHERE capability = ?)", capability.Name)
	}
	for _, binding := range f.Bindings {
		c.andBinding(binding)
	}
	for _, define := range f.Defines {
		name, value, hasValue := strings.Cut(define, "=")
		c.and("(coalesce(f.label, ''), f.root, f.path) IN (SELECT coalesce(label, ''), root, path FROM defines WHERE name = ? AND (NOT ? OR value = ?))",
			name, hasValue, value)
	}
	for _, key := range slices.Sorted(maps.Keys(f.Bars)) {
		c.and("f.module_id IN ("+stats.ModulesInBar[key]+")", f.Bars[key])
	}
	if f.Only != nil {
		err = c.andPathOf(f.Only)
	}
	return c, err
}

// andPathOf leaves labels and roots to [Filter.fits].
func (c *condition) andPathOf(files map[provenance.File]bool) error {
	paths := make([]string, 0, len(files))
	for file := range files {
		paths = append(paths, file.Path)
	}
	list, err := json.Marshal(paths)
	c.and("f.path IN (SELECT value FROM json_each(?))", string(list))
	return err
}

// isAllInSQL reports whether the condition leaves nothing for [Filter.fits] to decide.
func (f Filter) isAllInSQL() bool { return f.Only == nil && !f.hasGlobs() }

// fits takes a file that has met the condition.
func (f Filter) fits(file provenance.File) bool {
	return (f.Only == nil || f.Only[file]) && (!f.hasGlobs() || f.fitsPattern(file))
}

func (c *condition) andBinding(text string) {
	const has = "f.module_id IN (SELECT module_id FROM bindings WHERE %s)"
	var numbers []driver.Value
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(":.,/", r) })
	for _, part := range parts {
		if n, err := strconv.ParseInt(part, 10, 64); err == nil {
			numbers = append(numbers, n)
		}
	}
	switch {
	case len(parts) == 1 && len(numbers) == 1:
		c.and(fmt.Sprintf(has, "binding = ?"), numbers...)
	case len(parts) == 2 && len(numbers) == 2:
		c.and(fmt.Sprintf(has, "descriptor_set = ? AND binding = ?"), numbers...)
	default:
		c.and(fmt.Sprintf(has, "? COLLATE NOCASE IN (name, type_name, descriptor_type)"), text)
	}
}

func (f Filter) checkGlobs() error {
	for _, pattern := range f.Patterns {
		if err := walk.CheckPattern(pattern); err != nil && isGlob(pattern) {
			return err
		}
	}
	return nil
}

// fitsPattern takes a glob from the top of the root, or from where the root is.
func (f Filter) fitsPattern(file provenance.File) bool {
	whole := path.Join(file.Root, file.Path)
	return slices.ContainsFunc(f.Patterns, func(pattern string) bool {
		if isGlob(pattern) && (walk.Match(pattern, file.Path) || walk.Match(pattern, strings.TrimPrefix(whole, "/"))) {
			return true
		}
		return strings.Contains(strings.ToLower(whole), strings.ToLower(strings.TrimPrefix(pattern, "./")))
	})
}
