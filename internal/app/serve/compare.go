package serve

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/diff"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/codediff"
)

// comparing returns the address that compares two builds, which it names as spvdb diff does.
func comparing(before, after string) string {
	return "/compare?" + url.Values{"old": {"@" + before}, "new": {"@" + after}}.Encode()
}

func comparingFile(before, after, oldName, newName string) string {
	query := url.Values{"path": {newName}}
	if oldName != newName {
		query.Set("was", oldName)
	}
	return comparing(before, after) + "&" + query.Encode()
}

type compareView struct {
	Old, New string // labels
	Diff     *diff.Diff
	Lists    []differences
	Code     *codeChange
}

// differences is one list of a diff, or a page of it.
type differences struct {
	Title string
	paged[differenceRow]
	IsWhole bool // it has been asked for alone
}

type differenceRow struct{ Path, Link, Text string }

type codeChange struct {
	Old, New *shader
	Hunks    []codediff.Hunk
}

func comparePage(v *visit) (page compareView, err error) {
	if len(v.Builds) < 2 {
		return page, nil
	}
	var builds [2]corpus.Corpus
	for side, name := range []string{cmp.Or(v.Param("old"), ledger.Previous), cmp.Or(v.Param("new"), ledger.Latest)} {
		if label := strings.TrimPrefix(name, "@"); slices.ContainsFunc(v.Builds, func(b ledger.Build) bool { return b.Label == label }) {
			name = label
		}
		if builds[side], err = v.open(maybe.Of(name)); err != nil {
			return page, err
		}
	}
	page.Old, page.New = builds[0].Build().V, builds[1].Build().V
	if path := v.Param("path"); path != "" {
		page.Code, err = compareCode(builds, [2]string{cmp.Or(v.Param("was"), path), path})
		return page, err
	}
	page.Diff, err = v.diffs.get(v.state, comparing(page.Old, page.New), func() (*diff.Diff, error) {
		return diff.Compare(v.Server.ctx, builds[0], builds[1], diff.Options{Summary: true})
	})
	if err != nil {
		return page, err
	}
	if page.Diff.Doubt != "" {
		v.notify(page.Diff.Doubt)
	}
	page.addLists(v)
	return page, nil
}

func compareCode(builds [2]corpus.Corpus, names [2]string) (*codeChange, error) {
	var shaders [2]*shader
	var units [2]*analysis.Unit
	for side, db := range builds {
		found, err := shadersAt(db, provenance.File{Path: names[side]}, false)
		if err != nil {
			return nil, err
		}
		if len(found) != 1 || found[0].ModuleID == 0 {
			return nil, refusal{http.StatusNotFound, fmt.Errorf("the build %s has no one module at %s", buildName(db.Build().V), names[side])}
		}
		shaders[side] = found[0]
		if units[side], err = decode(db, found[0].ModuleID); err != nil {
			return nil, err
		}
	}
	hunks, err := diff.Code(units[0], units[1])
	return &codeChange{shaders[0], shaders[1], hunks}, err
}

func shaderIn(label, name string) string {
	return homeOf(label) + addresses{}.View("shader", url.Values{"path": {name}})
}

func rowsOf[T any](items []T, rowOf func(T) differenceRow) (rows []differenceRow) {
	for _, item := range items {
		rows = append(rows, rowOf(item))
	}
	return rows
}

// addLists has those of spvdb diff, in its order. A changed file leads to the code that changed.
func (page *compareView) addLists(v *visit) {
	d := page.Diff
	oldNames := map[string]string{}
	for _, rename := range d.Renamed {
		oldNames[rename.New] = rename.Old
	}
	inOld := func(path, text string) differenceRow {
		return differenceRow{path, shaderIn(page.Old, cmp.Or(oldNames[path], path)), text}
	}
	inNew := func(path, text string) differenceRow { return differenceRow{path, shaderIn(page.New, path), text} }
	inBoth := func(path, text string) differenceRow {
		return differenceRow{path, comparingFile(page.Old, page.New, cmp.Or(oldNames[path], path), path), text}
	}
	paths := func(list []string, in func(path, text string) differenceRow) []differenceRow {
		return rowsOf(list, func(path string) differenceRow { return in(path, "") })
	}
	failure := func(u diff.Unreadable) differenceRow {
		if u.Build == "old" {
			return inOld(u.Path, "in the old build: "+u.Error)
		}
		return inNew(u.Path, u.Error)
	}
	requirements := func(list []diff.Requirement, in func(path, text string) differenceRow) (rows []differenceRow) {
		for _, q := range list {
			rows = append(rows, rowsOf(q.Paths, func(path string) differenceRow { return in(path, q.Kind+" "+q.Name) })...)
		}
		return rows
	}
	page.add(v, "Unreadable", rowsOf(d.Unreadable, failure))
	page.add(v, "Costs and hazards not known", rowsOf(d.Unanalysed, failure))
	page.add(v, "Requirements gained", requirements(d.Gained, inNew))
	page.add(v, "Requirements lost", requirements(d.Lost, inOld))
	page.add(v, "Binding, layout and interface changes", rowsOf(d.Layout, func(c diff.Change) differenceRow { return inBoth(c.Path, c.String()) }))
	page.add(v, "New hazards", rowsOf(d.Hazards, func(h diff.Hazard) differenceRow {
		row := inNew(h.Path, h.String())
		row.Link += fmt.Sprint("&at=", h.Position, anchorOf(int(h.Position)))
		return row
	}))
	page.add(v, "Precision changes", rowsOf(d.Precision, func(c diff.PrecisionChange) differenceRow { return inBoth(c.Path, c.String()) }))
	page.add(v, "Cost changes", rowsOf(d.Costs, func(c diff.CostChange) differenceRow { return inBoth(c.Path, c.String()) }))
	page.add(v, "Added", paths(d.Added, inNew))
	page.add(v, "Removed", paths(d.Removed, inOld))
	page.add(v, "Renamed", rowsOf(d.Renamed, func(r diff.Rename) differenceRow { return inNew(r.New, "was "+r.Old) }))
	page.add(v, "Changed", paths(d.Changed, inBoth))
	page.add(v, "Changed in debug info only", paths(d.DebugOnly, inNew))
}

func (page *compareView) add(v *visit, title string, rows []differenceRow) {
	const fewRows = 10
	list := differences{Title: title, IsWhole: v.Param("list") == title}
	switch {
	case list.IsWhole:
		list.paged = pageOf(v, rows, listPageSize)
	case len(rows) == 0 || v.Param("list") != "":
		return
	default:
		list.Items, list.Pager.Total = rows[:min(len(rows), fewRows)], len(rows)
	}
	for i, row := range list.Items {
		list.Items[i].Text = strings.TrimPrefix(row.Text, row.Path+": ")
	}
	page.Lists = append(page.Lists, list)
}
