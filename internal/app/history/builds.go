// Package history reads a database's builds in order: what they are, and when things changed.
package history

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/relation"
)

// Build is a row of the builds relation.
type Build struct {
	Label   *string     `json:"label"`
	Ordinal int64       `json:"ordinal"`
	Time    *string     `json:"time"`
	Meta    ledger.Meta `json:"meta"`
}

func (b Build) label() string {
	if b.Label == nil {
		return ""
	}
	return *b.Label
}

func (b Build) name() string { return cmp.Or(b.label(), "(no label)") }

// heading introduces the build in text.
func (b Build) heading() string {
	heading := b.name()
	if b.Time != nil {
		heading += "  " + *b.Time
	}
	return render.Join("  ", heading, b.facts())
}

// facts returns the meta as it was given.
func (b Build) facts() string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(b.Meta)) {
		pairs = append(pairs, key+"="+b.Meta[key])
	}
	return strings.Join(pairs, " ")
}

// Listed is a build with its size.
type Listed struct {
	Build
	Files int64 `json:"files"`
}

// Builds is a corpus's builds, oldest first.
type Builds []Listed

// List returns the builds.
func List(ctx context.Context, db corpus.Corpus) (Builds, error) {
	builds := Builds{}
	err := db.SQL().SelectContext(ctx, &builds, `SELECT label, ordinal, time, meta, files FROM builds ORDER BY ordinal`)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", db.Path(), err)
	}
	return builds, nil
}

// Through returns the builds up to the one that a user named, or else all of them, oldest first.
// The corpus is one of every build.
func Through(ctx context.Context, db corpus.Corpus, last ledger.Selection) (builds []Build, err error) {
	if last, err = db.Resolve(last); err != nil {
		return nil, err
	}
	if err := db.SQL().SelectContext(ctx, &builds, `SELECT label, ordinal, time, meta FROM builds ORDER BY ordinal`); err != nil {
		return nil, fmt.Errorf("%s: %w", db.Path(), err)
	}
	if last.Known {
		builds = builds[:slices.IndexFunc(builds, func(b Build) bool { return b.label() == last.V })+1]
	}
	return builds, nil
}

// Write writes a row for each.
func (builds Builds) Write(w render.Writer) error {
	var rows [][]driver.Value
	for _, b := range builds {
		var time driver.Value
		if b.Time != nil {
			time = *b.Time
		}
		rows = append(rows, []driver.Value{relation.TextValue(b.label()), b.Ordinal, time, b.Files, b.facts()})
	}
	return render.All(w, []string{"label", "ordinal", "time", "files", "meta"}, rows)
}
