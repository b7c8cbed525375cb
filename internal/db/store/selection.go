package store

import (
	"errors"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/relation"
)

// Selection is the label of one build, or else every build.
type Selection = ledger.Selection

// selectBuild refuses a build that the database lacks, as every answer about it would be empty.
func (r *Reader) selectBuild() error {
	if r.options.Build.Known && r.options.Writable {
		return errors.New("one build cannot be opened for writing; leave out --label or --write")
	}
	build, err := r.Resolve(r.options.Build)
	r.options.Build, r.names.build, r.Ledger = build, narrowing{build}, r.Only(build)
	return err
}

// narrowing writes the conditions that keep a relation to one build. They are on a row named t.
type narrowing struct{ Selection }

func (n narrowing) label() string {
	if n.V == "" {
		return "NULL"
	}
	return "'" + strings.ReplaceAll(safetext.Valid(n.V), "'", "''") + "'"
}

// modules returns the condition on a module_id. It is no IN, which the planner could make the outer loop of a join.
func (n narrowing) modules() string {
	if !n.Known {
		return ""
	}
	return "EXISTS (SELECT 1 FROM main._files held WHERE held.module_id = t.module_id AND held.label IS " + n.label() + ")"
}

// of goes by a relation's columns, so a new relation is narrowed too. It is empty for one that all builds share.
func (n narrowing) of(r *relation.Relation) string {
	has := func(name string) bool {
		return slices.ContainsFunc(r.AllColumns(), func(c relation.Column) bool { return c.Name == name })
	}
	switch {
	case !n.Known:
		return ""
	case r.PerModule():
		return n.modules()
	case has("label"):
		return "t.label IS " + n.label()
	case r.Measured && has("pipeline_id"):
		return n.modules() + " AND " + figures.InBuild(n.label())
	case has("pipeline_id"):
		return "EXISTS (SELECT 1 FROM main._pipelines held WHERE held.pipeline_id = t.pipeline_id AND held.label IS " + n.label() + ")"
	case has("module_id"):
		return n.modules()
	}
	return ""
}
