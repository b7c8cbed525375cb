package ledger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/defines"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// Scope is a path that was given to ingest. A root may hold more than its scopes do: the root of a
// single file is its directory.
type Scope struct {
	Root       Root
	Path       string // within the root, with forward slashes; empty for all of it
	Settings   walk.Settings
	Unfinished bool

	// Named lists the other names by which it, or something in it, was given. They are spelled as roots are.
	Named []Link
	// OnlyNamed says that it was never given by its own name, and so is wanted only while a link leads to it.
	OnlyNamed bool
	// Met lists the links in it to folders that were read under another name. They are paths within the root.
	Met []Link
	// Origin is zero unless a merge brought it here.
	Origin Origin

	reader int // the [walk.ReaderVersion] that read it; 0 for one that is being read
}

// Link is a name that led to a file or folder through symbolic links.
type Link struct{ Name, Target string }

// Scopes is the scopes of one root, by path.
type Scopes map[string]*Scope

// InOrder lists outer scopes before those in them.
func (all Scopes) InOrder() []*Scope {
	return slices.SortedFunc(maps.Values(all), func(a, b *Scope) int { return cmp.Compare(a.Path, b.Path) })
}

// Nearest returns the innermost scope that covers a path, or nil.
func (all Scopes) Nearest(within string) *Scope {
	for around := range fspath.Upward(within) {
		if all[around] != nil {
			return all[around]
		}
	}
	return nil
}

// Scopes reads a root's scopes.
func (l *Ledger) Scopes(root Root) (Scopes, error) {
	type row struct {
		Path, Settings string
		Unfinished     bool
	}
	rows, err := sqlite.List[row](l.conn, `SELECT path, settings, unfinished FROM _scopes WHERE root_id = ?`, root.ID)
	if err != nil {
		return nil, err
	}
	all := Scopes{}
	for _, r := range rows {
		var record scopeRecord
		if err := json.Unmarshal([]byte(r.Settings), &record); err != nil {
			return nil, fmt.Errorf("the settings of %s are damaged: %w", root.Name, err)
		}
		s := record.at(root, r.Path)
		s.Unfinished = r.Unfinished
		all[s.Path] = s
	}
	for _, s := range all { // an inner scope was ingested later, and knows its links better
		s.Met = slices.DeleteFunc(s.Met, func(link Link) bool { return all.Nearest(link.Name) != s })
	}
	return all, nil
}

// MovedTo returns the scope as part of a root that holds its own at prefix.
func (s *Scope) MovedTo(root Root, prefix string) *Scope {
	moved := s.record().at(root, path.Join(prefix, s.Path))
	moved.Unfinished = s.Unfinished
	return moved
}

// scopeRecord is a scope's stored form. It holds no path within the root, as an outer root may take
// this one in: places are counted in folders above the scope.
type scopeRecord struct {
	Include, Exclude           []string
	Above                      int  // where the settings were given
	IncludeAbove, ExcludeAbove *int // where the patterns start, if that is known apart from Above
	container.Options
	Defines *definesRecord `json:",omitempty"`

	Reader     int
	KnowsLinks bool         `json:",omitempty"` // written by format 2 alone
	Origin     Origin       `json:",omitzero"`
	OnlyNamed  bool         `json:",omitempty"`
	Named      []linkRecord `json:",omitempty"`
	Met        []linkRecord `json:",omitempty"`
}

// definesRecord is a [defines.Rule], with its paths from the scope, so that they move along with it.
type definesRecord struct {
	Pattern     string `json:",omitempty"`
	Table, Base escapedPath
}

func recordOfRule(rule *defines.Rule, scope string) *definesRecord {
	if rule == nil {
		return nil
	}
	r := &definesRecord{Pattern: rule.Pattern, Base: escapedPath(fspath.SlashedFrom(scope, rule.Base))}
	if rule.Table != "" {
		r.Table = escapedPath(fspath.SlashedFrom(scope, rule.Table))
	}
	return r
}

func (r *definesRecord) at(scope string) *defines.Rule {
	if r == nil {
		return nil
	}
	onDisk := func(p escapedPath) string {
		if p == "" || isAbsolute(string(p)) {
			return string(p)
		}
		return walk.OnDisk(scope, string(p))
	}
	return defines.NewRule(r.Pattern, onDisk(r.Table), onDisk(r.Base))
}

type linkRecord struct{ Name, Target escapedPath }

// escapedPath survives JSON even if it is not UTF-8.
type escapedPath string

func (p escapedPath) MarshalText() ([]byte, error) { return []byte(url.PathEscape(string(p))), nil }

func (p *escapedPath) UnmarshalText(text []byte) error {
	plain, err := url.PathUnescape(string(text))
	*p = escapedPath(plain)
	return err
}

func depth(within string) int {
	if within == "" {
		return 0
	}
	return strings.Count(within, "/") + 1
}

func (s *Scope) record() scopeRecord {
	above := func(base string) int { return depth(s.Path) - depth(base) }
	r := scopeRecord{
		Include: s.Settings.Include.Globs, IncludeAbove: new(above(s.Settings.Include.Base)),
		Exclude: s.Settings.Exclude.Globs, ExcludeAbove: new(above(s.Settings.Exclude.Base)),
		Above: above(s.Settings.Top), Options: s.Settings.Options, Defines: recordOfRule(s.Settings.Defines, s.Root.OnDisk(s.Path)),
		Reader: cmp.Or(s.reader, walk.ReaderVersion), Origin: s.Origin, OnlyNamed: s.OnlyNamed,
	}
	for _, link := range s.Named {
		r.Named = append(r.Named, linkRecord{escapedPath(link.Name), escapedPath(link.Target)})
	}
	toRoot := strings.Repeat("../", depth(s.Path))
	fromScope := func(within string) escapedPath {
		if fspath.Covers(s.Path, within) {
			return escapedPath(strings.TrimPrefix(within[len(s.Path):], "/"))
		}
		return escapedPath(toRoot + within)
	}
	for _, link := range s.Met {
		r.Met = append(r.Met, linkRecord{fromScope(link.Name), fromScope(link.Target)})
	}
	return r
}

func (r scopeRecord) at(root Root, within string) *Scope {
	fromRoot := func(fromScope escapedPath) string { return path.Join("/", within, string(fromScope))[1:] }
	base := func(above *int) string {
		folders := min(max(*cmp.Or(above, &r.Above), 0), depth(within))
		return fromRoot(escapedPath(strings.Repeat("../", folders)))
	}
	s := &Scope{Root: root, Path: within, OnlyNamed: r.OnlyNamed, Origin: r.Origin, reader: r.readerVersion()}
	s.Settings = walk.Settings{
		Include: walk.Patterns{Globs: r.Include, Base: base(r.IncludeAbove)},
		Exclude: walk.Patterns{Globs: r.Exclude, Base: base(r.ExcludeAbove)},
		Top:     base(nil),
		Options: r.Options,
		Defines: r.Defines.at(root.OnDisk(within)),
	}
	for _, link := range r.Named {
		s.Named = append(s.Named, Link{string(link.Name), string(link.Target)})
	}
	for _, link := range r.Met {
		s.Met = append(s.Met, Link{fromRoot(link.Name), fromRoot(link.Target)})
	}
	return s
}

func (s *Scope) encode() string {
	text, _ := json.Marshal(s.record()) // strings and numbers always encode
	return string(text)
}

// Walker returns a walker of the scope that lacks only its callbacks.
func (l *Ledger) Walker(s *Scope) *walk.Walker {
	return &walk.Walker{Dir: s.Root.Dir, Path: s.Path, Settings: s.Settings, Ignore: l.conn.SideFiles()}
}
