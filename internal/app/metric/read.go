package metric

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// Value is one figure. An unknown one is never zero: test Known.
type Value struct {
	maybe.Int
	// Basis is what a measured figure was taken on, such as a GPU and its driver. Figures compare only on one basis.
	// It is empty for a metric that is kept to one compiler.
	Basis string
	// Failure is why measuring gave no figure. It is empty if that was never tried.
	Failure string
}

// Entry is the figures of one entry point.
type Entry struct {
	ID     int // its entry_id
	Name   string
	Stage  string  // "?" for a data graph
	Values []Value // one for each metric of the [Set], in its order
}

// Module is the figures of a module's entry points.
type Module struct {
	Entries []Entry // by ID
	// Failure says why figures that the code should give are unknown. If the module cannot be parsed, it has no entries either.
	Failure error
}

// Worst returns the greatest figure of any entry point, for the metric with this index in the [Set].
// It is unknown if any of them is, or if there is none.
func (m Module) Worst(index int) maybe.Int {
	worst := maybe.If[int64](0, len(m.Entries) > 0)
	for _, e := range m.Entries {
		worst = maybe.Max(worst, e.Values[index].Int)
	}
	return worst
}

// WhyUnknown explains a figure of the module that is not known.
func (m Module) WhyUnknown(of Metric) string {
	switch {
	case of.IsMeasured():
		return "it has not been measured"
	case m.Failure != nil:
		return m.Failure.Error()
	}
	return "recursion makes it endless, it is past 63 bits, or the entry point has no function"
}

// Set is the metrics to get. Only the analyses that they need are run.
type Set []Metric

// Read returns the figures of these modules, by id. It decodes each of them once, on all cores, and no other.
// The id 0, which an unreadable file has, is left out.
func (s Set) Read(ctx context.Context, db corpus.Corpus, moduleIDs []int64) (map[int64]Module, error) {
	ids := slices.Compact(slices.Sorted(slices.Values(moduleIDs)))
	ids = slices.DeleteFunc(ids, func(id int64) bool { return id == 0 })
	modules := make(map[int64]Module, len(ids))
	work := func(u *analysis.Unit) (Module, error) { return s.OfUnit(u), nil }
	for result, err := range (scan.Scan[int64, Module]{Work: work, Release: true}).All(ctx, db.ModulesOf(ids)) {
		if err != nil {
			return nil, err
		}
		result.Value.Failure = cmp.Or(result.Err, result.Value.Failure)
		modules[result.Key] = result.Value
	}
	return modules, s.AddMeasured(db, modules)
}

// OfUnit is for a caller that has the module decoded already. Measured figures are unknown until [Set.AddMeasured].
// The result outlives the unit.
func (s Set) OfUnit(u *analysis.Unit) Module {
	reflection, err := u.Reflection()
	if err != nil {
		return Module{Failure: err}
	}
	module := Module{Entries: make([]Entry, len(reflection.EntryPoints))}
	for i, e := range reflection.EntryPoints {
		module.Entries[i] = Entry{ID: e.Index, Name: e.Name, Stage: e.Stage.String(), Values: make([]Value, len(s))}
	}
	if slices.ContainsFunc(s, func(m Metric) bool { return !m.IsMeasured() }) {
		module.Failure = s.addCosts(u, module.Entries)
	}
	return module
}

func (s Set) addCosts(u *analysis.Unit, entries []Entry) (failure error) {
	rows, err := costs.Select(u, 0)
	if err != nil {
		return err
	}
	for i, m := range s {
		if m.IsMeasured() {
			continue
		}
		if err := rows.Need(1 << m.column); err != nil {
			failure = err // the other columns may still be had
			continue
		}
		for row := range entries {
			cell := rows.At(row, m.column)
			entries[row].Values[i].Int = maybe.If(cell.Int(), cell.Kind() != relation.NullKind)
		}
	}
	return failure
}

// AddMeasured fills in the stored measurements of modules that came from [Set.OfUnit].
func (s Set) AddMeasured(db corpus.Corpus, modules map[int64]Module) error {
	if len(modules) == 0 {
		return nil
	}
	for i, m := range s {
		if !m.IsMeasured() {
			continue
		}
		err := m.Among(slices.Collect(maps.Keys(modules))).EachMeasurement(db, func(moduleID int64, entryID int, value Value) {
			if entries := modules[moduleID].Entries; entryID < len(entries) {
				entries[entryID].Values[i] = value
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// everyModule is the condition of a query that [Metric.Among] narrows. SQLite would not push one down so far.
const everyModule = "true /* every module */"

// Among spares reading every measurement for the sake of a few modules. It may still give those of others.
func (m Metric) Among(moduleIDs []int64) Metric {
	const few = 2000
	if len(moduleIDs) > few {
		return m
	}
	var ids []string
	for _, id := range moduleIDs {
		ids = append(ids, strconv.FormatInt(id, 10))
	}
	m.query = strings.Replace(m.query, everyModule, "module_id IN ("+strings.Join(ids, ", ")+")", 1)
	return m
}

// EachMeasurement visits the figures and failures of a measured metric. It decodes nothing.
func (m Metric) EachMeasurement(db corpus.Corpus, visit func(moduleID int64, entryID int, value Value)) error {
	err := db.Each(m.query, func(rows *sql.Rows) error {
		var moduleID int64
		var entryID int
		var figure sql.Null[int64]
		var basis string
		err := rows.Scan(&moduleID, &entryID, &figure, &basis)
		switch {
		case err != nil:
		case figure.Valid && m.On != Compiler{}:
			visit(moduleID, entryID, Value{Int: maybe.Of(figure.V)})
		case figure.Valid:
			visit(moduleID, entryID, Value{Int: maybe.Of(figure.V), Basis: basis})
		default:
			visit(moduleID, entryID, Value{Failure: basis})
		}
		return err
	}, m.On.GPU, m.On.Driver)
	if err != nil {
		return fmt.Errorf("reading %s: %w", m.Name, err)
	}
	return nil
}
