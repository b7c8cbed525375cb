package serve

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/history"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/app/web"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
)

// mostCharted is how many of the newest builds have their costs added up.
const mostCharted = 60

type buildsView struct {
	Rows      []buildRow // the newest first
	Charts    []chart
	Unmoved   []string // the metrics that have none
	Undecoded int      // modules, if they are too many to decode unasked
}

type buildRow struct {
	history.Listed
	Label      string
	Comparison string // with the build before; may be empty
}

func buildsPage(v *visit) (page buildsView, err error) {
	db, err := v.everyBuild()
	if err != nil {
		return page, err
	}
	builds, err := history.List(v.ctx, db)
	if err != nil {
		return page, err
	}
	for i, b := range builds {
		row := buildRow{Listed: b, Label: labelOf(b.Build)}
		if i > 0 {
			row.Comparison = comparing(page.Rows[i-1].Label, row.Label)
		}
		page.Rows = append(page.Rows, row)
	}
	if len(builds) > 1 {
		err = page.addCharts(v, db, page.Rows[max(0, len(builds)-mostCharted):])
	}
	slices.Reverse(page.Rows)
	return page, err
}

func (page *buildsView) addCharts(v *visit, db corpus.Corpus, builds []buildRow) error {
	var modules int
	if err := db.SQL().GetContext(v.ctx, &modules, `SELECT count(*) FROM modules`); err != nil {
		return err
	}
	if modules > web.MostLinted && v.Param("costs") == "" {
		page.Undecoded = modules
		return nil
	}
	charts, err := v.charts.get(v.state, "", func() ([]chart, error) { return v.chartsOfBuilds(db, builds) })
	for _, c := range charts {
		if c.Moves {
			page.Charts = append(page.Charts, c)
		} else if c.Most.Known {
			page.Unmoved = append(page.Unmoved, c.Title)
		}
	}
	return err
}

// total adds up one metric over the entry points of a build's files.
type total struct {
	sum     maybe.Int
	known   int
	unknown int // entry points, and files that have none to show
	bases   map[string]bool
}

func (t *total) add(m metric.Module, index int) {
	if m.Entries == nil {
		t.unknown++
	}
	for _, e := range m.Entries {
		value := e.Values[index]
		if !value.Known {
			t.unknown++
			continue
		}
		t.known++
		t.sum = maybe.Add(t.sum, value.Int)
		if value.Basis != "" {
			t.bases[value.Basis] = true
		}
	}
}

func (t *total) pointOf(b buildRow) point {
	p := point{Build: buildName(b.Label), Value: maybe.If(t.sum.V, t.sum.Known && t.known > 0), Link: b.Comparison}
	if t.unknown > 0 {
		p.Caveat = fmt.Sprintf("without %s whose figure is unknown", render.Count(t.unknown, "shader"))
	}
	if len(t.bases) > 0 {
		p.Caveat = render.Join(", ", p.Caveat, "on "+strings.Join(slices.Sorted(maps.Keys(t.bases)), " and "))
	}
	return p
}

func (v *visit) chartsOfBuilds(db corpus.Corpus, builds []buildRow) (charts []chart, err error) {
	files := map[string][]int64{} // the module of each, by label
	for _, b := range builds {
		files[b.Label] = []int64{}
	}
	distinct := map[int64]bool{}
	err = db.Each(`SELECT coalesce(label, ''), coalesce(module_id, 0) FROM files`, func(rows *sql.Rows) error {
		var label string
		var id int64
		err := rows.Scan(&label, &id)
		if files[label] != nil {
			files[label], distinct[id] = append(files[label], id), true
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	modules, err := metric.Set(metric.All).Read(v.Server.ctx, db, slices.Collect(maps.Keys(distinct)))
	if err != nil {
		return nil, err
	}
	for i, m := range metric.All {
		var points []point
		for _, b := range builds {
			t := total{sum: maybe.Number(0), bases: map[string]bool{}}
			for _, id := range files[b.Label] {
				t.add(modules[id], i)
			}
			points = append(points, t.pointOf(b))
		}
		charts = append(charts, newChart(m.Name, m.Doc, points))
	}
	return charts, nil
}
