// Package update brings a database in step with shaders on disk, and merges databases.
// Package ingest is its public front.
package update

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/walk"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// Options adjusts [Run]. The zero value is what the command line does by default.
type Options struct {
	Label string
	Meta  map[string]string // facts about the build, which join those that it has
	// Include and Exclude are glob patterns. nil keeps those that the root was last ingested with.
	Include, Exclude []string
	ScanAll          *bool         // search files of no known form; nil keeps the root's setting
	Dictionaries     []string      // files of the zstd dictionaries that Source 2 needs; nil keeps the root's
	DefinesFrom      *string       // a CSV file or a pattern over paths; nil keeps the root's, and empty drops it
	Stdin            string        // a copy of standard input, to read in place of any path
	Lean             *bool         // nil keeps the database's mode
	Store            []string      // decoded relations to keep stored for other clients; nil keeps the database's choice
	Rehash           bool          // trust no timestamps
	Rebuild          bool          // derive every row again from the stored bytes
	Jobs             int           // 0 for one a core
	Wait             time.Duration // for another writer; 0 for the default
	Limits           Limits
	Events           Events
	Use              load.Use
}

// Limits bounds what one file can ask for. A zero field takes its default.
type Limits struct {
	ModuleSize   int64 // bytes
	ExpandedSize int64 // bytes decompressed from one file
	Nesting      int   // containers inside one another
	TypeDepth    int
	Members      int // flattened from one block
}

func (l Limits) container() container.Limits {
	const largest = 1 << 60 // leaves room to add to
	d := container.DefaultLimits
	return container.Limits{
		ModuleSize: min(cmp.Or(l.ModuleSize, d.ModuleSize), largest), Expanded: min(cmp.Or(l.ExpandedSize, d.Expanded), largest),
		Nesting: cmp.Or(l.Nesting, d.Nesting),
	}
}

func (l Limits) reflection() reflect.Limits {
	d := reflect.DefaultLimits
	return reflect.Limits{TypeDepth: cmp.Or(l.TypeDepth, d.TypeDepth), Members: cmp.Or(l.Members, d.Members)}
}

// Events is told what happens, by one goroutine at a time. Any field may be nil.
type Events struct {
	Progress   func(done, total int) // in files to read
	Unreadable func(path, cause string)
	Skipped    func(path, reason string)
	Notice     func(message string)
}

// Summary is what a run did.
type Summary struct {
	// Of the files on disk that hold, or should hold, modules:
	Added, Changed, Removed, Unchanged int

	Unreadable    int // rows of files with an error, under the named paths
	Skipped       int // files and archive members with no module
	ShaderSources int // of the skipped

	// In the whole database afterwards:
	Files, Modules int
	Unknown        int // modules with something newer than the tables
	Unreflected    int // modules with a reflection_error
}

func (o Options) open(ctx context.Context, database string, create bool) (*load.Writer, error) {
	var copies *[]*relation.Relation
	if o.Store != nil {
		named, err := tables.Catalog.Copyable(o.Store)
		if err != nil {
			return nil, fmt.Errorf("--store: %w", err)
		}
		copies = &named
	}
	return load.Open(ctx, database, tables.Catalog, load.Options{
		Create: create, Lean: o.Lean, Copies: copies, Rebuild: o.Rebuild, Jobs: o.Jobs, Use: o.Use,
		Wait: cmp.Or(o.Wait, sqlite.DefaultWait), Notify: o.Events.Notice,
	})
}

// Run adds what is new under paths, replaces what changed and drops what was deleted, creating the
// database if need be. A file that cannot be read is no error: it gets a row that says why.
// A folder that holds no module is one, after the database has been brought in step with it.
// With no paths, it only rebuilds or converts an existing database.
func Run(ctx context.Context, database string, paths []string, options Options) (_ Summary, err error) {
	for _, pattern := range slices.Concat(options.Include, options.Exclude) {
		if err := walk.CheckPattern(pattern); err != nil {
			return Summary{}, err
		}
	}
	if options.Dictionaries, err = resolveDictionaries(options.Dictionaries); err != nil {
		return Summary{}, err
	}
	if len(paths) == 0 && options.DefinesFrom != nil {
		return Summary{}, errors.New("--defines-from is for the files of the paths, and none was given")
	}
	if len(paths) == 0 && len(options.Meta) > 0 {
		return Summary{}, errors.New("--meta is for the build of the paths, and none was given")
	}
	rule, err := options.definesRule()
	if err != nil {
		return Summary{}, err
	}
	targets, err := options.resolve(paths)
	if err != nil {
		return Summary{}, err
	}
	w, err := options.open(ctx, database, len(paths) > 0 && !namesByPlace(options.Label))
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	r := &run{writer: w, Options: options, rule: rule}
	if err := r.plan(ctx, targets); err != nil {
		return Summary{}, err
	}
	if err := r.readChanged(ctx); err != nil {
		return Summary{}, err
	}
	if err := r.finish(); err != nil {
		return Summary{}, err
	}
	if err := r.summary.addTotals(w); err != nil {
		return Summary{}, err
	}
	return r.summary, cmp.Or(r.checkNamed(), r.checkCovered())
}

// resolveDictionaries makes their names hold from any working directory, as they are remembered.
func resolveDictionaries(filenames []string) (resolved []string, err error) {
	resolved = slices.Clone(filenames)
	for i, filename := range filenames {
		if err := container.CheckDictionary(filename); err != nil {
			return nil, err
		}
		if resolved[i], err = filepath.Abs(filename); err != nil {
			return nil, err
		}
	}
	return resolved, nil
}

func (s *Summary) addTotals(w *load.Writer) error {
	totals, err := w.Totals()
	s.Files, s.Modules, s.Unknown, s.Unreflected = totals.Files, totals.Modules, totals.Unknown, totals.Unreflected
	return err
}

func (s *Summary) addUnreadable(events Events, path, cause string) {
	s.Unreadable++
	if events.Unreadable != nil {
		events.Unreadable(path, cause)
	}
}
