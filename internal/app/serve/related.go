package serve

import (
	"path/filepath"
	"slices"

	"github.com/spvdb/spvdb/internal/app/history"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/app/variants"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

const mostCopies = 50

// variantsView is the other variants of a shader's source, and the other files that hold its module.
type variantsView struct {
	Family  *variants.Family // nil if its source is not known
	Members paged[member]
	Copies  []*shader
	HasMore bool // copies
}

type member struct {
	*provenance.File
	Settings  []string // one for each of the family's defines
	SameAs    *provenance.File
	IsCurrent bool
}

func (v *visit) variantsOf(s *shader) (view variantsView, err error) {
	const others = `module_id = ? AND NOT (path = ? AND root = ? AND coalesce(label, '') = ?)`
	if view.Copies, err = shadersWhere(v.db, mostCopies+1, others, s.ModuleID, s.Path, s.Root, s.Label); err != nil {
		return view, err
	}
	view.Copies, view.HasMore = view.Copies[:min(len(view.Copies), mostCopies)], len(view.Copies) > mostCopies
	var hasSource bool // finding its family reads every file's
	const own = `SELECT EXISTS (SELECT 1 FROM file_sources WHERE path = ? AND module_id = ?)`
	if err := v.db.SQL().GetContext(v.ctx, &hasSource, own, s.Path, s.ModuleID); err != nil || !hasSource {
		return view, err
	}
	found, err := variants.Find(v.ctx, v.db, variants.Holding(s.File))
	if err != nil || len(found.Families) == 0 {
		return view, err
	}
	view.Family = &found.Families[0]
	var members []member
	byPath := map[string]*provenance.File{}
	for _, m := range view.Family.Members {
		path := view.Family.PathOf(m)
		byPath[path] = &m.File
		row := member{File: &m.File, SameAs: byPath[view.Family.Aliases[path]], IsCurrent: m.File == s.File}
		for _, define := range view.Family.Defines {
			value, isDefined := m.Defines[define.Name]
			if !isDefined {
				value = "undefined"
			}
			row.Settings = append(row.Settings, value)
		}
		members = append(members, row)
	}
	view.Members = pageOf(v, members, listPageSize)
	return view, nil
}

type historyView struct {
	Changes []change // the newest first
	Charts  []chart
}

type change struct {
	history.Change
	Label      string
	File       *provenance.File // nil where it was removed
	Comparison string           // with the version before; may be empty
	Moved      []movement
}

type movement struct {
	Metric   string
	Old, New maybe.Int
}

func labelOf(b history.Build) string {
	if b.Label == nil {
		return ""
	}
	return *b.Label
}

func (v *visit) historyOf(s *shader) (view historyView, err error) {
	db, err := v.everyBuild()
	if err != nil {
		return view, err
	}
	builds, err := history.Through(v.ctx, db, store.Selection{})
	if err != nil {
		return view, err
	}
	past, err := history.OfShader(v.ctx, db, builds, s.Path)
	if err != nil { // a build has the path in two roots
		past, err = history.OfShader(v.ctx, db, builds, filepath.Join(db.RootDir(s.Root), s.Path))
	}
	if err != nil {
		return view, err
	}
	var before *change
	for _, c := range past.Changes {
		next := change{Change: c, Label: labelOf(c.Build)}
		if c.Kind != history.Removed {
			next.File = &provenance.File{Label: next.Label, Root: c.Root, Path: past.Path}
		}
		if c.ModuleID != 0 {
			next.compareWith(before)
			before = &next
		}
		view.Changes = append(view.Changes, next)
	}
	view.Charts = chartsOfChanges(view.Changes)
	slices.Reverse(view.Changes)
	return view, nil
}

func (c *change) compareWith(before *change) {
	if before == nil {
		return
	}
	c.Comparison = comparingFile(before.Label, c.Label, before.File.String(), c.File.String())
	for _, m := range metric.All {
		if was, is := before.Costs[m.Name], c.Costs[m.Name]; was != is && before.basisOf(m) == c.basisOf(m) {
			c.Moved = append(c.Moved, movement{m.Name, was, is})
		}
	}
}

// basisOf says what a metric was measured on, if it is one that is measured.
func (c *change) basisOf(m metric.Metric) string {
	for _, e := range c.EntryPoints {
		if m.IsMeasured() && e.MeasuredOn != "" {
			return "on " + e.MeasuredOn
		}
	}
	return ""
}

// chartsOfChanges has one for each metric that ever moved.
func chartsOfChanges(changes []change) (charts []chart) {
	for _, m := range metric.All {
		var points []point
		for _, c := range changes {
			points = append(points, point{Build: buildName(c.Label), Value: c.Costs[m.Name], Caveat: c.basisOf(m), Link: c.Comparison})
		}
		if c := newChart(m.Name, m.Doc, points); c.Moves {
			charts = append(charts, c)
		}
	}
	return charts
}
