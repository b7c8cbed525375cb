package ledger

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// Build is what one label holds.
type Build struct {
	Label   string // empty for the files that have none
	Ordinal int64
	Time    string // of its first ingest, in RFC 3339; empty if it is not known
	Meta    Meta
}

// Meta is the user's own facts about a build.
type Meta map[string]string

// Scan implements [database/sql.Scanner].
func (m *Meta) Scan(value any) error {
	text, _ := value.(string)
	return json.Unmarshal([]byte(text), m)
}

// The names that stand for a build by its place.
const (
	Latest   = "@latest"
	Previous = "@previous"
)

// Builds lists every build, selected or not, oldest first.
func (l *Ledger) Builds() ([]Build, error) {
	const query = `SELECT coalesce(label, '') AS label, ordinal, coalesce(time, '') AS time, meta FROM _builds ORDER BY ordinal`
	return sqlite.List[Build](l.conn, query)
}

// FindBuild takes a label, [Latest], [Previous], or a label after "@". Its error lists the labels that exist.
func (l *Ledger) FindBuild(name string) (Build, error) {
	builds, err := l.Builds()
	if err != nil {
		return Build{}, err
	}
	labelled := func(label string) int {
		return slices.IndexFunc(builds, func(b Build) bool { return b.Label == safetext.Valid(label) })
	}
	i := labelled(name)
	switch {
	case i >= 0:
	case name == Latest:
		i = len(builds) - 1
	case name == Previous:
		i = len(builds) - 2
	default:
		i = labelled(strings.TrimPrefix(name, "@"))
	}
	if i < 0 {
		return Build{}, l.noSuchBuild(name, builds)
	}
	return builds[i], nil
}

// Resolve turns a selection by any name that [Ledger.FindBuild] takes into one by label.
func (l *Ledger) Resolve(named Selection) (Selection, error) {
	if !named.Known {
		return named, nil
	}
	build, err := l.FindBuild(named.V)
	return maybe.Of(build.Label), err
}

func (l *Ledger) noSuchBuild(name string, builds []Build) error {
	const listed = 40
	var labels []string
	for _, b := range slices.Backward(builds) {
		labels = append(labels, strconv.Quote(b.Label))
	}
	switch {
	case len(builds) == 0:
		return fmt.Errorf("%s has no build, so %s names none", l.conn.Path, name)
	case name == Previous:
		return fmt.Errorf("%s has only the build %s, so %s names none", l.conn.Path, labels[0], name)
	}
	return fmt.Errorf("%s has no build labelled %q; it has %s", l.conn.Path, strings.TrimPrefix(name, "@"), render.Few(labels, listed))
}

// PutBuild adds a build after the others. One that is there keeps its place and its time, and takes in the meta.
func (e *Editor) PutBuild(b Build) error {
	valid := Meta{}
	for key, value := range b.Meta {
		valid[safetext.Valid(key)] = safetext.Valid(value)
	}
	meta, err := render.Marshal(valid, "")
	if err != nil {
		return err
	}
	label, time := relation.TextValue(b.Label), relation.TextValue(b.Time)
	err = e.conn.Exec(`UPDATE _builds SET meta = json_patch(meta, ?) WHERE label IS ?`, string(meta), label)
	if err != nil {
		return err
	}
	const insert = `INSERT INTO _builds (label, time, meta) SELECT ?1, ?2, json(?3) WHERE NOT EXISTS (SELECT 1 FROM _builds WHERE label IS ?1)`
	return e.conn.Exec(insert, label, time, string(meta))
}

// ForgetBuild drops all that a label holds, and returns how many rows of files that was.
func (e *Editor) ForgetBuild(label string) (dropped int, err error) {
	roots, err := e.rootsOf(label)
	if err != nil {
		return 0, err
	}
	for _, root := range roots {
		files, err := e.Forget(root, "")
		if err != nil {
			return 0, err
		}
		dropped += files
	}
	return dropped, nil
}

func (e *Editor) dropEmptyBuilds() error {
	return e.conn.Exec(`DELETE FROM _builds AS b WHERE NOT EXISTS (SELECT 1 FROM _roots r WHERE r.label IS b.label)`)
}
