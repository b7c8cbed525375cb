// Package search finds a pattern of instructions in every module of a corpus.
package search

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/match"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Search is a pattern, and where to look for it.
type Search struct {
	Pattern *match.Pattern
	match.Options
	WithCode bool
}

// Match is one place where the pattern fits.
type Match struct {
	finding.Place // of the outermost instruction
	Code          []Instruction
}

// Instruction is a line of assembly.
type Instruction struct {
	Position int    `json:"position"`
	Text     string `json:"text"`
}

// Found is what a file gave.
type Found struct {
	provenance.File
	ModuleID int64 // 0 if the file holds none
	Matches  []Match
	Failure  error // why it could not be searched
}

// Each visits, in order, the files that have a match and those that could not be searched.
// It decodes only the modules that have the pattern's opcodes, each of them once.
func (s Search) Each(ctx context.Context, db corpus.Corpus, visit func(Found) error) error {
	files, err := s.candidates(db)
	if err != nil {
		return err
	}
	var ids []int64
	waiting := map[int64]int{} // files, by module
	for _, f := range files {
		if waiting[f.ModuleID]++; waiting[f.ModuleID] == 1 && f.ModuleID != 0 {
			ids = append(ids, f.ModuleID)
		}
	}
	done := map[int64]scan.Result[int64, []Match]{}
	deliver := func() error {
		for ; len(files) > 0; files = files[1:] {
			f := files[0]
			if f.ModuleID != 0 {
				result, ready := done[f.ModuleID]
				if !ready {
					return nil
				}
				f.Matches, f.Failure = result.Value, result.Err
				if waiting[f.ModuleID]--; waiting[f.ModuleID] == 0 {
					delete(done, f.ModuleID)
				}
			}
			if f.Matches == nil && f.Failure == nil {
				continue
			}
			if err := visit(f); err != nil {
				return err
			}
		}
		return nil
	}
	for result, err := range (scan.Scan[int64, []Match]{Work: s.find, Release: true}).All(ctx, db.ModulesOf(ids)) {
		if err != nil {
			return err
		}
		done[result.Key] = result
		if err := deliver(); err != nil {
			return err
		}
	}
	return deliver()
}

func (s Search) candidates(db corpus.Corpus) (files []Found, err error) {
	var failure sql.NullString
	listing := corpus.Listing{Columns: "error", Into: []any{&failure}, Sorted: true}
	if !db.Lean { // there the counts would take a decoding of their own
		listing.Where, listing.Args = withOpcodes(s.Pattern.Required())
	}
	err = db.EachFile(listing, func(f provenance.File, moduleID int64) error {
		found := Found{File: f, ModuleID: moduleID}
		if moduleID == 0 {
			found.Failure = errors.New(failure.String)
		}
		files = append(files, found)
		return nil
	})
	return files, err
}

func withOpcodes(required [][]spv.Opcode) (condition string, args []driver.Value) {
	var selects []string
	for _, either := range required {
		selects = append(selects, "SELECT module_id FROM opcode_counts WHERE opcode IN (?"+strings.Repeat(", ?", len(either)-1)+")")
		for _, op := range either {
			args = append(args, op.String())
		}
	}
	return fmt.Sprintf("module_id IS NULL OR module_id IN (%s)", strings.Join(selects, " INTERSECT ")), args
}

func (s Search) find(u *analysis.Unit) ([]Match, error) {
	found, err := s.Pattern.Find(u, s.Options)
	if err != nil || found == nil {
		return nil, err
	}
	module, err := u.Reflection()
	if err != nil {
		return nil, err
	}
	places, err := u.Source()
	if err != nil {
		return nil, err
	}
	names := u.Disassembler(spv.DisassembleOptions{RawIDs: !s.WithCode})
	matches := make([]Match, len(found))
	for i, m := range found {
		position := m.Root.Position()
		matches[i].Place = finding.PlaceOf(module, places, position, places.At(position))
		for _, part := range m.Parts {
			if s.WithCode {
				matches[i].Code = append(matches[i].Code, Instruction{part.Position(), names.Line(part)})
			}
		}
	}
	return matches, nil
}
