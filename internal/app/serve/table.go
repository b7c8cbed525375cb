package serve

import (
	"database/sql/driver"
	"net/url"
	"slices"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
)

// table is rows of SQL, ready to be shown.
type table struct {
	Title   string
	Columns []column
	Rows    [][]cell
}

type column struct {
	Name     string
	IsNumber bool // in its first row that is not NULL
	isKnown  bool
}

type cell struct {
	Text, Link string
	IsNull     bool
}

// tables is a [render.Writer] that keeps one page of the rows, and counts them all.
type tables struct {
	All           []*table
	offset, limit int
	count         int
}

func (t *tables) Begin(names []string) error {
	next := &table{}
	for _, name := range names {
		next.Columns = append(next.Columns, column{Name: name})
	}
	t.All = append(t.All, next)
	return nil
}

func (t *tables) Row(values []driver.Value) error {
	if t.count++; t.count > t.offset && t.count <= t.offset+t.limit {
		t.All[len(t.All)-1].add(values)
	}
	return nil
}

func (t *tables) End() error { return nil }

const longestCell = 2000

func (t *table) add(values []driver.Value) {
	row := make([]cell, len(values))
	for i, value := range values {
		if value == nil {
			row[i].IsNull = true
			continue
		}
		row[i] = cell{Text: safetext.Block(render.Shorten(render.Text(value), longestCell)), Link: t.linkOf(i, values)}
		if c := &t.Columns[i]; !c.isKnown {
			_, isWhole := value.(int64)
			_, isReal := value.(float64)
			c.IsNumber, c.isKnown = isWhole || isReal, true
		}
	}
	t.Rows = append(t.Rows, row)
}

// linkOf goes by the names that columns have in spvdb's relations.
func (t *table) linkOf(index int, values []driver.Value) string {
	pick := func(names ...string) url.Values {
		query := url.Values{}
		for i, c := range t.Columns {
			if slices.Contains(names, c.Name) && values[i] != nil {
				query.Set(c.Name, render.Text(values[i]))
			}
		}
		return query
	}
	text := render.Text(values[index])
	switch name := t.Columns[index].Name; name {
	case "path":
		return addresses{}.View("shader", pick("label", "root", "path"))
	case "module_path":
		return addresses{}.View("shader", url.Values{"path": {text}})
	case "module_id", "sha256":
		return addresses{}.View("shader", pick(name))
	case "position":
		query := pick("module_id", "sha256", "path")
		if position, isWhole := values[index].(int64); isWhole && len(query) > 0 {
			query = pick("module_id", "sha256", "label", "root", "path")
			query.Set("at", text)
			return addresses{}.View("shader", query) + anchorOf(int(position))
		}
	case "stage", "capability":
		return addresses{}.View("shaders", pick(name))
	case "generator":
		return addresses{}.View("shaders", url.Values{"compiler": {text}})
	case "spirv_version":
		return addresses{}.View("shaders", url.Values{"version": {text}})
	case "profile":
		return addresses{}.View("problems", url.Values{"target": {text}})
	case "label":
		return homeOf(text)
	}
	return ""
}
