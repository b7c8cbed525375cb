package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/app/outfile"
	"github.com/spvdb/spvdb/internal/base/columnar"
	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
)

const (
	extension = ".parquet"
	originKey = "spvdb.origin"
	// recentRevisions bounds what each file records of its database's past.
	recentRevisions = 100
)

// origin is the state of a database that a file was written from. It is zero in the files of
// formats 1 and 2.
type origin struct {
	Database  string   `json:"database"` // its path, on the machine that exported it
	Format    int      `json:"format"`
	Revisions []string `json:"revisions"`       // the oldest first
	Build     string   `json:"build,omitempty"` // its quoted label, if only one was exported
}

func (o origin) revision() string {
	if len(o.Revisions) == 0 {
		return ""
	}
	return o.Revisions[len(o.Revisions)-1]
}

func (o origin) sameState(other origin) bool {
	return o.revision() == other.revision() && o.Format == other.Format && o.Build == other.Build
}

func (o origin) note() (string, error) {
	o.Revisions = o.Revisions[max(0, len(o.Revisions)-recentRevisions):]
	text, err := json.Marshal(o)
	return string(text), err
}

// source is the database that is being exported. Its copies share its identity.
type source struct {
	origin
	identity string
}

func sourceOf(ctx context.Context, db *store.Reader) (source, error) {
	s := source{origin: origin{Database: fspath.Real(db.Path()), Format: tables.FormatVersion}}
	if build := db.Build(); build.Known {
		s.Build = strconv.Quote(build.V)
	}
	if err := db.SQL().GetContext(ctx, &s.identity, `SELECT id FROM _identity`); err != nil {
		return s, err
	}
	err := db.SQL().SelectContext(ctx, &s.Revisions, `SELECT id FROM _revisions ORDER BY number`)
	return s, err
}

// slot is the files of one name in a folder, which are one database's.
type slot struct {
	name   string
	origin origin            // of any of its files
	files  map[string]origin // by relation
}

// slotsOf finds the exports of a database and of its copies.
func slotsOf(folder, identity string) ([]*slot, error) {
	paths, err := fs.Glob(os.DirFS(folder), "*/"+identity+"*"+extension)
	if err != nil {
		return nil, err
	}
	var slots []*slot
	for _, path := range paths {
		o, err := originOf(filepath.Join(folder, path))
		if err != nil {
			return nil, fmt.Errorf("%w; remove it, and export again", err)
		}
		relation, name, _ := strings.Cut(strings.TrimSuffix(path, extension), "/")
		i := slices.IndexFunc(slots, func(s *slot) bool { return s.name == name })
		if i < 0 {
			i = len(slots)
			slots = append(slots, &slot{name: name, files: map[string]origin{}})
		}
		slots[i].files[relation] = o
		if o.revision() != "" {
			slots[i].origin = o
		}
	}
	return slots, nil
}

func originOf(path string) (o origin, err error) {
	note, err := columnar.ReadNote(path, originKey)
	if err != nil || note == "" {
		return o, err
	}
	if err := json.Unmarshal([]byte(note), &o); err != nil {
		return o, fmt.Errorf("%s: %s: %w", path, originKey, err)
	}
	return o, nil
}

// slotIn returns where the database's files go: in place of its last export, or else under a new name.
func (s source) slotIn(folder string) (*slot, error) {
	slots, err := slotsOf(folder, s.identity)
	if err != nil {
		return nil, err
	}
	own := slices.DeleteFunc(slices.Clone(slots), func(other *slot) bool { return !s.succeeds(other.origin) })
	if len(own) > 0 {
		age := func(other *slot) int { return slices.Index(s.Revisions, other.origin.revision()) }
		return slices.MaxFunc(own, func(a, b *slot) int { return age(a) - age(b) }), nil
	}
	name := s.identity
	if slices.ContainsFunc(slots, func(other *slot) bool { return other.name == name }) {
		name += "-" + s.revision()
	}
	for _, other := range slots {
		if other.name == name || slices.Contains(other.origin.Revisions, s.revision()) {
			const layout = "%s holds a later state of this database; to go back, remove the files named %s from it first"
			return nil, fmt.Errorf(layout, folder, other.name+extension)
		}
	}
	return &slot{name: name}, nil
}

// succeeds reports whether an export was made of this database, as it is or as it once was.
func (s source) succeeds(earlier origin) bool {
	if earlier.revision() == "" || earlier.revision() == s.revision() {
		return true
	}
	return slices.Contains(s.Revisions, earlier.revision()) && !s.isCopyOf(earlier)
}

// isCopyOf reports whether the database that an export names is another file, and is still there.
func (s source) isCopyOf(earlier origin) bool {
	theirs, theirErr := os.Stat(earlier.Database)
	ours, ourErr := os.Stat(s.Database)
	return errors.Join(theirErr, ourErr) == nil && !os.SameFile(theirs, ours) && outfile.IsDatabase(earlier.Database)
}

// stale returns the relations whose files hold another state than now.
func (s *slot) stale(now origin) (relations []string) {
	for relation, o := range s.files {
		if !o.sameState(now) {
			relations = append(relations, relation)
		}
	}
	slices.Sort(relations)
	return relations
}
