package figures

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/gpu/driver"
)

// Target is a chip and a driver.
type Target struct {
	ID                 int64
	GPU, Driver, Build string
	Latest             bool
}

// Targets lists them, oldest first.
func (s Store) Targets() ([]Target, error) {
	return sqlite.List[Target](s.conn, `SELECT gpu_id AS id, gpu, driver, build, latest FROM _gpus ORDER BY 1`)
}

// Claim returns the stored target that is this one, and adds it if there is none.
func (s Store) Claim(wanted Target) (Target, error) {
	const shown = 8
	stored, err := s.Targets()
	if err != nil {
		return wanted, err
	}
	suffix := " (" + wanted.Build[:min(shown, len(wanted.Build))] + ")"
	version := strings.TrimSuffix(wanted.Driver, suffix)
	wanted.Driver = version
	for _, t := range stored {
		switch {
		case t.GPU != wanted.GPU:
		case t.Build == wanted.Build && strings.TrimSuffix(t.Driver, suffix) == version:
			return t, nil
		case t.Driver == version:
			wanted.Driver = version + suffix
		}
	}
	const insert = `INSERT INTO _gpus VALUES (NULL, ?, ?, ?, false) RETURNING gpu_id`
	wanted.Latest = false
	wanted.ID, err = sqlite.Get[int64](s.conn, insert, wanted.GPU, wanted.Driver, wanted.Build)
	return wanted, err
}

// SetLatest makes these the latest drivers of their chips, and reports whether that is a change.
func (s Store) SetLatest(targets []Target) (bool, error) {
	var ids []string
	for _, t := range targets {
		ids = append(ids, fmt.Sprint(t.ID))
	}
	const update = `UPDATE _gpus SET latest = %[1]s WHERE latest != %[1]s AND gpu IN (SELECT gpu FROM _gpus WHERE %[1]s) RETURNING gpu_id`
	changed, err := sqlite.List[int64](s.conn, fmt.Sprintf(update, "(gpu_id IN ("+strings.Join(ids, ", ")+"))"))
	return len(changed) > 0, err
}

// Named returns a chip's targets, or the one that CHIP:DRIVER names. DRIVER is the end of a driver's name, or else any part of it.
func (s Store) Named(name string) ([]Target, error) {
	all, err := s.Targets()
	if err != nil {
		return nil, err
	}
	chip, version, hasVersion := strings.Cut(name, ":")
	for _, matches := range []func(string, string) bool{strings.HasSuffix, strings.Contains} {
		found := slices.DeleteFunc(slices.Clone(all), func(t Target) bool { return t.GPU != driver.Chip(chip) || !matches(t.Driver, version) })
		if hasVersion && len(found) > 1 {
			return nil, ambiguous(name, found)
		} else if len(found) > 0 {
			return found, nil
		}
	}
	if len(all) > 0 {
		return nil, fmt.Errorf("nothing was measured on %q; there is %s", name, spell(all))
	}
	return nil, fmt.Errorf("nothing was measured on %q; run spvdb measure --gpu %s", name, chip)
}

// Find is [Store.Named] for one target. A chip alone stands for its latest driver.
func (s Store) Find(name string) (Target, error) {
	found, err := s.Named(name)
	if err != nil {
		return Target{}, err
	}
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(t Target) bool { return !t.Latest })
	}
	if len(found) != 1 {
		return Target{}, ambiguous(name, found)
	}
	return found[0], nil
}

func ambiguous(name string, found []Target) error {
	return fmt.Errorf("%q could be any of %s", name, spell(found))
}

func spell(targets []Target) string {
	var names []string
	for _, t := range targets {
		names = append(names, fmt.Sprintf("%q", t.GPU+":"+t.Driver))
	}
	return strings.Join(names, ", ")
}

// DropTarget removes a target and its results. If its chip is left with no latest driver, the newest becomes that.
func (s Store) DropTarget(t Target) error {
	return s.conn.ExecAll(
		fmt.Sprint(`DELETE FROM _gpu_results WHERE gpu_id = `, t.ID),
		fmt.Sprint(`DELETE FROM _gpus WHERE gpu_id = `, t.ID),
		`UPDATE _gpus SET latest = true WHERE gpu_id IN (SELECT max(gpu_id) FROM _gpus GROUP BY gpu HAVING NOT max(latest))`,
	)
}
