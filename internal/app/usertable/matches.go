package usertable

import (
	"database/sql"
	"fmt"
	"path"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// key is something of the corpus that a column may be joined to.
type key struct {
	name   string // as in SQL
	isHash bool
}

// tally counts, for each column and key, the rows that match.
type tally struct {
	*Table
	rowsWith map[string][]place // by text; a hash's is in lower case
	matched  map[join]map[int]bool
	joins    []join // in the order found
}

type place struct{ row, column int }

type join struct {
	column int
	key
}

func (t *tally) offer(k key, text string) {
	for _, p := range t.rowsWith[text] {
		j := join{p.column, k}
		if k.isHash != (t.Columns[p.column].Type == relation.Name) {
			continue
		}
		if t.matched[j] == nil {
			t.matched[j], t.joins = map[int]bool{}, append(t.joins, j)
		}
		t.matched[j][p.row] = true
	}
}

// Matches says how many rows can be joined to the corpus by a path or a hash, and by which column.
// A join drops the others without a word.
func (t *Table) Matches(db corpus.Corpus) (string, error) {
	count := tally{Table: t, rowsWith: map[string][]place{}, matched: map[join]map[int]bool{}}
	hasHashes := false
	for i, row := range t.Cells {
		for j, cell := range row {
			if text, isText := cell.(string); isText {
				if t.Columns[j].Type == relation.Name {
					text, hasHashes = strings.ToLower(text), true
				}
				count.rowsWith[text] = append(count.rowsWith[text], place{i, j})
			}
		}
	}
	err := db.EachFile(corpus.Listing{}, func(f provenance.File, _ int64) error {
		count.offer(key{name: "files.path"}, f.Path)
		count.offer(key{name: "files.root || '/' || files.path"}, path.Join(f.Root, f.Path))
		return nil
	})
	if err == nil && hasHashes {
		err = count.offerHashes(db, `SELECT 'modules.sha256', sha256 FROM modules UNION ALL SELECT 'modules.code_hash', code_hash FROM modules
			UNION ALL SELECT 'pipelines.name', name FROM pipelines`)
	}
	if err == nil && hasHashes && count.joins == nil { // the other kinds take a pass over every module
		err = count.offerHashes(db, `SELECT 'hashes.hash of kind ' || kind, hash FROM hashes`)
	}
	summary := count.summary()
	if t.numberLike != nil {
		summary += "; kept as text, which does not compare as numbers do: " + strings.Join(t.numberLike, ", ")
	}
	return summary, err
}

func (t *tally) offerHashes(db corpus.Corpus, query string) error {
	return db.Each(query, func(rows *sql.Rows) error {
		var name, hash string
		err := rows.Scan(&name, &hash)
		t.offer(key{name, true}, hash)
		return err
	})
}

func (t *tally) summary() string {
	text := fmt.Sprintf("%s: %s from %s", t.Name, render.Count(len(t.Cells), "row"), t.path)
	if t.joins == nil {
		return text + "; 0 match a path or hash in the database"
	}
	best := t.joins[0]
	for _, j := range t.joins {
		if len(t.matched[j]) > len(t.matched[best]) {
			best = j
		}
	}
	text += fmt.Sprintf("; %d of %d match %s by %s", len(t.matched[best]), len(t.Cells), best.name, t.Columns[best.column].Name)
	for i, row := range t.Cells {
		if !t.matched[best][i] {
			return fmt.Sprintf("%s; the first that does not is %q on line %d", text, render.Text(row[best.column]), t.lines[i])
		}
	}
	return text
}
