// Package ingest brings a spvdb database in step with shaders on disk, and merges databases.
package ingest

import (
	"context"
	"time"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/update"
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
	Lean             *bool         // nil keeps the database's mode
	Rehash           bool          // trust no timestamps
	Rebuild          bool          // derive every row again from the stored bytes
	Jobs             int           // 0 for one a core
	Wait             time.Duration // for another writer; 0 for the default
	Limits           Limits
	Events           Events
}

// Limits bounds what one file can ask for. A zero field takes its default.
type Limits struct {
	ModuleSize   int64 // bytes
	ExpandedSize int64 // bytes decompressed from one file
	Nesting      int   // containers inside one another
	TypeDepth    int
	Members      int // flattened from one block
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

func (o Options) internal() update.Options {
	return update.Options{
		Label: o.Label, Meta: o.Meta, Include: o.Include, Exclude: o.Exclude, ScanAll: o.ScanAll, Lean: o.Lean,
		Dictionaries: o.Dictionaries, Rehash: o.Rehash, Rebuild: o.Rebuild, Jobs: o.Jobs, Wait: o.Wait, DefinesFrom: o.DefinesFrom,
		Limits: update.Limits(o.Limits), Events: update.Events(o.Events),
	}
}

// Run adds what is new under paths, replaces what changed and drops what was deleted, creating the
// database if need be. A file that cannot be read is no error: it gets a row that says why.
// A folder that holds no module is one, after the database has been brought in step with it.
// With no paths, it only rebuilds or converts an existing database.
func Run(ctx context.Context, database string, paths []string, options Options) (Summary, error) {
	summary, err := update.Run(ctx, database, paths, options.internal())
	return Summary(summary), err
}

// Forget drops these roots or paths, whether or not they still exist, and returns how many rows of
// files that was. Of the options, it uses Label (empty for every label), Wait and Events.
// A path that the database does not hold is an error, and then nothing is dropped.
func Forget(ctx context.Context, database string, paths []string, options Options) (dropped int, err error) {
	return update.Forget(ctx, database, maybe.If(options.Label, options.Label != ""), paths, options.internal())
}

// ForgetBuild drops one build, and returns how many rows of files that was. It takes a label,
// "@latest" or "@previous". Of the options, it uses Wait and Events.
func ForgetBuild(ctx context.Context, database, label string, options Options) (dropped int, err error) {
	gone, err := update.ForgetBuild(ctx, database, label, options.internal())
	return gone.Files, err
}

// KeepNewest is [ForgetBuild] for all but the newest builds. It does all or nothing.
func KeepNewest(ctx context.Context, database string, count int, options Options) (dropped int, err error) {
	gone, err := update.KeepNewest(ctx, database, count, options.internal())
	return gone.Files, err
}

// Source is a database to merge.
type Source struct {
	Path string
	// Label is given to its files, in front of any label that they have.
	Label string
}

// Merge adds the sources to a database, creating it if need be and storing shared modules once.
// It does all or nothing. The same label, root and path with different content is an error.
// Of the options, it uses Lean, Jobs, Wait and Events.
func Merge(ctx context.Context, database string, sources []Source, options Options) (Summary, error) {
	from := make([]update.Source, len(sources))
	for i, source := range sources {
		from[i] = update.Source(source)
	}
	summary, err := update.Merge(ctx, database, from, options.internal())
	return Summary(summary), err
}
