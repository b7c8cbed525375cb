// Package pipelines reads the pipelines that a database's archives recorded, and derives the
// pipeline relations from them.
package pipelines

import (
	"database/sql"
	"fmt"
	"hash/fnv"
	"iter"
	"strings"

	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/recorded"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// Recorded is a pipeline with its references followed. Its stages are not yet analysed.
type Recorded struct {
	*link.Pipeline
	Label, Root, Path string // of its archive
	IsLibrary         bool
	// Digest is positive, and the same wherever this pipeline was recorded with the same parts missing.
	Digest int64
}

// input is a file on disk that holds records, or modules that records can refer to.
type input struct {
	ID, RootID        int64
	Label, Root, Path string
	Digest            int64
}

// roots returns the inputs of each root that has any, unless there is no record at all.
func roots(conn *sqlite.Conn) (byRoot [][]input, err error) {
	hasRecords, err := sqlite.Get[bool](conn, `SELECT EXISTS (SELECT 1 FROM _record_rows)`)
	if err != nil || !hasRecords {
		return nil, err
	}
	inputs, err := sqlite.List[input](conn, `SELECT input_id AS id, root_id AS rootid, coalesce(label, '') AS label,
		root, path, digest FROM _input_rows CROSS JOIN _roots ON root_id BETWEEN first_root AND last_root
		WHERE input_id IN (SELECT input_id FROM _record_rows UNION SELECT input_id FROM _file_rows WHERE container = 'fossilize')
		ORDER BY label, root, path`)
	for i, in := range inputs {
		in.Root, in.Path = safetext.Valid(in.Root), safetext.Valid(in.Path)
		if i == 0 || inputs[i-1].RootID != in.RootID {
			byRoot = append(byRoot, nil)
		}
		byRoot[len(byRoot)-1] = append(byRoot[len(byRoot)-1], in)
	}
	return byRoot, err
}

// Selection is a condition on records.
type Selection string

// The selections.
const (
	All Selection = `true`
	// Specializing takes in at least the pipelines that give one of their own stages a value.
	Specializing Selection = `instr(body, '"Entries"')`
)

// Pages yields recorded pipelines, some at a time and in a fixed order. SQL may be run between pages.
func Pages(conn *sqlite.Conn, build ledger.Selection, which Selection) iter.Seq2[[]Recorded, error] {
	return func(yield func([]Recorded, error) bool) {
		byRoot, err := roots(conn)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, inputs := range byRoot {
			if build.Known && inputs[0].Label != safetext.Valid(build.V) {
				continue
			}
			for page, err := range pagesOf(conn, inputs, which) {
				if !yield(page, err) || err != nil {
					return
				}
			}
		}
	}
}

func pagesOf(conn *sqlite.Conn, inputs []input, which Selection) iter.Seq2[[]Recorded, error] {
	return func(yield func([]Recorded, error) bool) {
		index, err := indexOf(conn, inputs)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, in := range inputs {
			r := pageReader{conn: conn, index: index, input: in, which: which}
			for {
				page, err := r.next()
				if len(page) == 0 && err == nil {
					break
				}
				if !yield(page, err) || err != nil {
					return
				}
			}
		}
	}
}

const selectRecords = `SELECT ` + ledger.RecordColumns + `, place FROM _record_rows WHERE ` + ledger.OfInput + ` AND `

type storedRecord struct {
	place int64
	ledger.Record
}

func scanRecord(rows *sql.Rows) (r storedRecord, err error) {
	err = rows.Scan(append(r.Targets(), &r.place)...)
	return r, err
}

func indexOf(conn *sqlite.Conn, inputs []input) (*recorded.Index, error) {
	const modules = `SELECT path, module_id, container FROM _file_rows WHERE ` + ledger.OfInput + `
		AND container IN ('fossilize', 'unity') AND module_id IS NOT NULL`
	index := recorded.NewIndex()
	addModule := func(rows *sql.Rows) error {
		var path, holder string
		var id int64
		err := rows.Scan(&path, &id, &holder)
		if holder == container.Unity {
			index.AddStage(path, id)
		} else if at := strings.LastIndex(path, "!/"); at >= 0 {
			index.AddModule(path[:at], path[at+len("!/"):], id)
		}
		return err
	}
	for _, in := range inputs {
		if err := conn.Each(modules, addModule, in.RootID, in.ID); err != nil {
			return nil, err
		}
		addRecord := func(rows *sql.Rows) error {
			r, err := scanRecord(rows)
			if err == nil {
				index.Add(in.Path+r.Member, r.Record.Record)
			}
			return err
		}
		err := conn.Each(selectRecords+`(library OR tag IN (?, ?))`, addRecord,
			in.RootID, in.ID, int64(container.SetLayout), int64(container.PipelineLayout))
		if err != nil {
			return nil, err
		}
	}
	return index, nil
}

// pageReader goes through the pipelines of one input.
type pageReader struct {
	conn  *sqlite.Conn
	index *recorded.Index
	input
	which Selection
	last  int64
}

const pagePipelines = 2048

func (r *pageReader) next() (page []Recorded, err error) {
	add := func(rows *sql.Rows) error {
		record, err := scanRecord(rows)
		if err != nil {
			return err
		}
		r.last = record.place
		archive := r.Path + record.Member
		p, err := r.index.Pipeline(archive, record.Record.Record)
		if err == nil {
			page = append(page, Recorded{p, r.Label, r.Root, archive, record.Library, digest(p, record.Body)})
		}
		return err
	}
	err = r.conn.Each(selectRecords+string(r.which)+` AND place > ? AND tag NOT IN (?, ?) ORDER BY place LIMIT ?`, add,
		r.RootID, r.ID, r.last, int64(container.SetLayout), int64(container.PipelineLayout), int64(pagePipelines))
	return page, err
}

func digest(p *link.Pipeline, body []byte) int64 {
	hash := fnv.New64a()
	fmt.Fprint(hash, p.Name, p.Missing)
	hash.Write(body)
	return int64(hash.Sum64()>>2) + 1
}
