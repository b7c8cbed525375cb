package coverage

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/internal/verdict"
)

// ReadWeights reads a CSV file with a row for each target: its name, and its share of players in
// any unit. A target with no row and a row with no target are errors, as either would make the
// share look better or worse than it is.
func ReadWeights(path string, targets []string) ([]float64, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	table := weightTable{targets: targets, weights: make([]float64, len(targets)), given: make([]bool, len(targets)), columns: 2}
	if err := table.read(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var missing []string
	for i, name := range targets {
		if !table.given[i] {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("%s: no weight for %s; give 0 to a target with no players", path, render.Few(missing, 5))
	}
	if slices.Max(table.weights) == 0 {
		return nil, fmt.Errorf("%s: every weight is 0", path)
	}
	return table.weights, nil
}

type weightTable struct {
	targets []string
	weights []float64
	given   []bool
	columns int
}

func (t *weightTable) read(data []byte) error {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = true
	for first := true; ; {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}
		if err := t.add(row, first); err != nil {
			line, _ := reader.FieldPos(0)
			return fmt.Errorf("line %d: %w", line, err)
		}
		first = false
	}
}

func (t *weightTable) add(row []string, mayBeHeader bool) error {
	if len(row) < 2 {
		return errors.New("it needs a target and a weight, with a comma between them")
	}
	name := strings.TrimSpace(row[0])
	target := slices.IndexFunc(t.targets, func(target string) bool { return verdict.IsSameTarget(target, name) })
	weight, err := parseAmount(row[1])
	switch {
	case mayBeHeader && target < 0 && err != nil:
		t.columns = len(row)
		return nil
	case target < 0:
		return fmt.Errorf("no target is named %q%s", name, suggest.Hint(name, t.targets))
	case err != nil:
		return err
	case len(row) > t.columns && strings.Join(row[t.columns:], "") != "":
		return errors.New("it has more cells than the header names; write a weight with a decimal point, and no comma")
	case t.given[target]:
		return fmt.Errorf("%s has a weight already", name)
	}
	t.weights[target], t.given[target] = weight, true
	return nil
}

// parseAmount reads a number that is not negative. A percent sign makes it a fraction.
func parseAmount(text string) (float64, error) {
	const largest = 1e15 // so that no sum overflows
	number, isPercentage := strings.CutSuffix(strings.TrimSpace(text), "%")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || math.IsNaN(amount) || amount < 0 || amount > largest {
		return 0, fmt.Errorf("%q is not a number such as 12, 0.5 or 12.5%%", text)
	}
	if isPercentage {
		amount /= 100
	}
	return amount, nil
}

// ParseShare reads a percentage.
func ParseShare(text string) (float64, error) {
	share, err := parseAmount(text)
	if err != nil || share > 1 || !strings.HasSuffix(strings.TrimSpace(text), "%") {
		return 0, errors.New("give a percentage from 0% to 100%, with its sign")
	}
	return share, nil
}
