package coverage

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/csvfile"
	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/policy"
)

// ReadWeights reads a CSV file with a row for each target: its name, and its share of players in
// any unit. A target with no row and a row with no target are errors, as either would make the
// share look better or worse than it is.
func ReadWeights(path string, targets []string) ([]float64, error) {
	file, err := csvfile.Read(path)
	if err != nil {
		return nil, err
	}
	table := weightTable{targets: targets, weights: make([]float64, len(targets)), given: make([]bool, len(targets)), columns: 2}
	table.decimalComma = file.DecimalComma
	for _, row := range file.Rows {
		if err := table.add(row.Cells); err != nil {
			return nil, file.ErrorAt(row, err)
		}
	}
	if table.rows == 0 {
		return nil, fmt.Errorf("%s: no line has a target's name in its first column and a weight in its second", path)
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

	columns      int
	rows         int // with a weight
	percentages  int
	decimalComma bool
}

func (t *weightTable) add(row []string) error {
	row = append(row, "")
	name := row[0]
	target := slices.IndexFunc(t.targets, func(target string) bool { return policy.IsSameTarget(target, name) })
	weight, err := t.parse(row[1])
	hasWeight := err == nil
	switch {
	case t.rows == 0 && target < 0 && !hasWeight: // a title, or the header
		t.columns = max(t.columns, len(row)-1)
		return nil //nolint:nilerr // a heading has no weight
	case target < 0:
		return fmt.Errorf("no target is named %q%s", name, suggest.Hint(name, t.targets))
	case !hasWeight:
		return err
	case len(row) > t.columns && strings.Join(row[t.columns:], "") != "":
		return errors.New("it has more cells than the header names; write a weight with a decimal point, and no comma")
	case t.given[target]:
		return fmt.Errorf("%s has a weight already", name)
	}
	t.weights[target], t.given[target] = weight, true
	t.rows++
	t.percentages += strings.Count(row[1], "%")
	if t.percentages != 0 && t.percentages != t.rows {
		return errors.New("some weights are percentages and some are not")
	}
	return nil
}

var thousands = pattern.Lazy(`^[1-9]\d{0,2}[.,]\d{3}$`)

func (t *weightTable) parse(cell string) (float64, error) {
	if !t.decimalComma {
		return parseAmount(cell)
	}
	if thousands().MatchString(cell) {
		return 0, fmt.Errorf("%s could be read in two ways; write no mark for thousands, or another decimal", cell)
	}
	return parseAmount(strings.Replace(cell, ",", ".", 1))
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
