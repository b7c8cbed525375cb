package figures

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// Store reads and writes the base tables, within the transaction of whoever owns the connection.
type Store struct{ conn *sqlite.Conn }

// On returns the store of a database.
func On(conn *sqlite.Conn) Store { return Store{conn} }

// Key identifies a result of one target, as the columns of _gpu_results do.
type Key struct{ Pipeline, ModuleID, Ordinal int64 }

// Result is what became of one stage.
type Result struct {
	Key
	EntryID  maybe.Int
	Declared string // the pipeline's name, if a policy declares it
	Reason   string // empty unless it failed
	wire.Executable
}

// Reasons returns the reason of each of a target's results, which is empty for one that has figures.
func (s Store) Reasons(t Target) (map[Key]string, error) {
	reasons := map[Key]string{}
	const query = `SELECT pipeline, module_id, ordinal, coalesce(reason, '') FROM _gpu_results WHERE gpu_id = ?`
	return reasons, s.conn.Values(query, func(row []driver.Value) bool {
		reasons[Key{row[0].(int64), row[1].(int64), row[2].(int64)}] = row[3].(string)
		return true
	}, t.ID)
}

const resultColumns = 16

var insertResult = "INSERT OR REPLACE INTO _gpu_results VALUES (?" + strings.Repeat(", ?", resultColumns-1) + ")"

// Put stores a result, in the place of any earlier one.
func (s Store) Put(t Target, r Result) error {
	var entryID, stages, statistics driver.Value
	if r.EntryID.Known {
		entryID = r.EntryID.V
	}
	if r.Reason == "" {
		object := map[string]json.RawMessage{}
		for _, statistic := range r.Statistics {
			object[statistic.Name] = json.RawMessage(statistic.Value)
		}
		text, err := json.Marshal(object)
		if err != nil {
			return err
		}
		stages, statistics = link.Stages(r.Stages).String(), string(text)
	}
	row := []driver.Value{r.Pipeline, r.ModuleID, r.Ordinal, t.ID, entryID, relation.TextValue(r.Declared), relation.TextValue(r.Reason), stages}
	row = append(append(row, commonValues(r.Statistics)...), statistics)
	return s.put(row)
}

func (s Store) put(row []driver.Value) error {
	_, err := s.conn.Change(insertResult, row...)
	return err
}

// Declared returns the modules of each declared pipeline that has results.
func (s Store) Declared() (map[int64][]int64, error) {
	keys, err := sqlite.List[Key](s.conn, `SELECT DISTINCT pipeline, module_id AS moduleid FROM _gpu_results WHERE pipeline < 0`)
	modules := map[int64][]int64{}
	for _, key := range keys {
		modules[key.Pipeline] = append(modules[key.Pipeline], key.ModuleID)
	}
	return modules, err
}

// HasPipelines reports whether any result is of a recorded or declared pipeline.
func (s Store) HasPipelines() (bool, error) {
	return sqlite.Get[bool](s.conn, `SELECT EXISTS (SELECT 1 FROM _gpu_results WHERE pipeline < 0 OR pipeline > 0)`)
}

// Drop removes a pipeline's results, on every target.
func (s Store) Drop(pipeline int64) error {
	return s.conn.Exec(`DELETE FROM _gpu_results WHERE pipeline = ?`, pipeline)
}

// dropOrphans removes the results of modules that have gone, and of pipelines that have gone or lost a module.
func dropOrphans(_ context.Context, conn *sqlite.Conn, _ int) error {
	const isOrphan = `NOT EXISTS (SELECT 1 FROM _files f WHERE f.module_id = r.module_id)`
	hasResults, err := sqlite.Get[bool](conn, `SELECT EXISTS (SELECT 1 FROM _gpu_results)`)
	if err != nil || !hasResults {
		return err
	}
	return conn.ExecAll(
		`DELETE FROM _gpu_results WHERE pipeline IN (SELECT pipeline FROM _gpu_results r WHERE pipeline < 0 AND `+isOrphan+`)`,
		`DELETE FROM _gpu_results AS r WHERE pipeline >= 0 AND `+isOrphan,
		`DELETE FROM _gpu_results WHERE pipeline > 0 AND pipeline NOT IN (SELECT digest FROM _pipelines)`,
	)
}

// Merge copies another database's results, but for those that have figures here. moduleID gives
// the id here of a module there.
func (s Store) Merge(from Store, moduleID func(int64) int64) error {
	theirs, err := from.Targets()
	if err != nil {
		return err
	}
	for _, source := range theirs {
		target, err := s.Claim(source)
		if err == nil && source.Latest {
			err = s.conn.Exec(`UPDATE _gpus SET latest = true WHERE gpu_id = ?`, target.ID)
		}
		if err == nil {
			err = s.copyResults(from, source, target, moduleID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s Store) copyResults(from Store, source, target Target, moduleID func(int64) int64) error {
	known, err := s.Reasons(target)
	if err != nil {
		return err
	}
	var key Key
	rest := make([]driver.Value, resultColumns-4)
	into := []any{&key.Pipeline, &key.ModuleID, &key.Ordinal, new(int64)}
	for i := range rest {
		into = append(into, (*any)(&rest[i]))
	}
	return from.conn.Each(`SELECT * FROM _gpu_results WHERE gpu_id = ?`, func(rows *sql.Rows) error {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		key.ModuleID = moduleID(key.ModuleID)
		if reason, has := known[key]; has && reason == "" {
			return nil
		}
		return s.put(append([]driver.Value{key.Pipeline, key.ModuleID, key.Ordinal, target.ID}, rest...))
	}, source.ID)
}
