package show

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/db/relation"
)

// Figures is what the latest drivers made of a module: its rows of gpu_costs and gpu_failures.
type Figures map[*relation.Relation][]record

var measured = []*relation.Relation{figures.Costs, figures.Failures}

// measuredColumns leaves out module_id, as the other relations do.
func measuredColumns(r *relation.Relation) (names []string) {
	for _, c := range r.Columns[1:] {
		names = append(names, c.Name)
	}
	return names
}

// FiguresOf finds a module by its bytes, so a file on disk has the figures of its stored copy.
func FiguresOf(db corpus.Corpus, module []byte) (Figures, error) {
	found, hash := Figures{}, sha256.Sum256(module)
	for _, r := range measured {
		columns := measuredColumns(r)
		query := "SELECT " + strings.Join(columns, ", ") + " FROM " + r.Name + ` JOIN gpus USING (gpu, driver)
			WHERE latest AND module_id = (SELECT module_id FROM modules WHERE sha256 = ?) ORDER BY entry_id, gpu, driver, pipeline_id`
		err := db.Each(query, func(rows *sql.Rows) error {
			values, targets := make([]driver.Value, len(columns)), make([]any, len(columns))
			for i := range values {
				targets[i] = (*any)(&values[i])
			}
			err := rows.Scan(targets...)
			found[r] = append(found[r], recordOf(columns, values))
			return err
		}, hex.EncodeToString(hash[:]))
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (f Figures) jsonRows(r *relation.Relation) (json.RawMessage, error) {
	objects, columns := []json.RawMessage{}, measuredColumns(r)
	for _, row := range f[r] {
		values := make([]driver.Value, len(columns))
		for i, column := range columns {
			values[i] = row[column]
		}
		objects = append(objects, render.Object(columns, values))
	}
	return render.Marshal(objects, "")
}

// figures gives one line to the pipelines that have the same result.
func (p *page) figures(f Figures) {
	type line struct{ entry, compiler, result string }
	var lines []line
	pipelines, entries := map[line][]string{}, p.by("entry_points", "entry_id")
	for _, r := range slices.Concat(f[figures.Costs], f[figures.Failures]) {
		if r["entry_id"] == nil {
			continue
		}
		l := line{entries[r.number("entry_id")][0].text("entry_point"), r.text("gpu") + ", " + r.text("driver"), notes(
			r.with("%s registers", "registers"), r.with("%s spills", "spills"), r.with("%s instructions", "instructions"),
			r.with("occupancy %s", "occupancy"), when(strings.Contains(r.text("stages"), "|"), r.with("as %s", "stages")), r.text("reason"),
		)}
		if pipelines[l] == nil {
			lines = append(lines, l)
		}
		pipelines[l] = append(pipelines[l], cmp.Or(r.with("in %s", "pipeline"), "alone"))
	}
	if lines != nil {
		p.line("")
		p.line("On a GPU")
	}
	for _, l := range lines {
		p.line("  "+l.entry, l.compiler, l.result, render.Few(pipelines[l], 2))
	}
}
