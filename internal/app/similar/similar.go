// Package similar ranks the modules of a corpus by their likeness to one.
package similar

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/canon"
)

// Result is the modules most like one, best first.
type Result struct {
	Neighbours []Neighbour `json:"similar"`
}

// Neighbour is one module, under the first file that holds it.
type Neighbour struct {
	provenance.File
	// Similarity is 1 only for the same canonical hash. It has three decimal places.
	Similarity   float64 `json:"similarity"`
	Instructions int     `json:"instructions"`
	Files        int     `json:"files"`
	SHA256       string  `json:"sha256"`
}

type scored struct {
	moduleID   int64
	similarity float64
}

// Rank returns at most limit modules. It leaves out the subject itself, and those with nothing in common.
func Rank(ctx context.Context, db corpus.Corpus, subject *analysis.Unit, limit int) (Result, error) {
	scores, err := score(ctx, db, subject)
	if err != nil {
		return Result{}, err
	}
	slices.SortStableFunc(scores, func(a, b scored) int { return cmp.Compare(b.similarity, a.similarity) })
	result := Result{Neighbours: []Neighbour{}}
	own := fmt.Sprintf("%x", subject.Hash())
	for _, s := range scores {
		if len(result.Neighbours) == limit || s.similarity == 0 {
			break
		}
		neighbour, err := describe(db, s)
		if err != nil {
			return Result{}, err
		}
		if neighbour.SHA256 != own {
			result.Neighbours = append(result.Neighbours, neighbour)
		}
	}
	return result, nil
}

// nearlyOne is for other code with the same features, such as the same instructions in another order.
const nearlyOne = 0.999

func score(ctx context.Context, db corpus.Corpus, subject *analysis.Unit) (scores []scored, _ error) {
	signature, hash := canon.SignatureOf(subject.Module), canon.Hash(subject.Module)
	work := func(u *analysis.Unit) (float64, error) {
		likeness := signature.Likeness(u.Module)
		if likeness > nearlyOne && canon.Hash(u.Module) == hash {
			return 1, nil
		}
		return min(likeness, nearlyOne), nil
	}
	for result, err := range (scan.Scan[int64, float64]{Work: work, Release: true}).All(ctx, db.Modules()) {
		if err != nil {
			return nil, err
		}
		if result.Err != nil {
			return nil, fmt.Errorf("module %d: %w", result.Key, result.Err)
		}
		scores = append(scores, scored{result.Key, result.Value})
	}
	return scores, nil
}

func describe(db corpus.Corpus, s scored) (Neighbour, error) {
	n := Neighbour{Similarity: math.Round(s.similarity*1000) / 1000}
	listing := corpus.Listing{
		With: "modules", Columns: "sha256, code_instruction_count", Into: []any{&n.SHA256, &n.Instructions},
		Where: "f.module_id = ?", Args: []driver.Value{s.moduleID}, Sorted: true,
	}
	err := db.EachFile(listing, func(f provenance.File, _ int64) error {
		if n.Files == 0 {
			n.File = f
		}
		n.Files++
		return nil
	})
	return n, err
}

// Write writes the neighbours as a table.
func (r Result) Write(w io.Writer) error {
	var rows [][]driver.Value
	for _, n := range r.Neighbours {
		rows = append(rows, []driver.Value{fmt.Sprintf("%.3f", n.Similarity), int64(n.Instructions), int64(n.Files), n.String()})
	}
	return render.All(render.New("table", w, 0), []string{"similarity", "instructions", "files", "path"}, rows)
}
