package sqlite

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"slices"

	modernc "modernc.org/sqlite"
)

// registerPercentiles adds median(X) and percentile(X, P), with the meaning that SQLite's own extension gives them.
func registerPercentiles(d *modernc.Driver) {
	for name, arguments := range map[string]int32{"median": 1, "percentile": 2} {
		d.MustRegisterFunction(name, &modernc.FunctionImpl{
			NArgs: arguments, Deterministic: true,
			MakeAggregate: func(modernc.FunctionContext) (modernc.AggregateFunction, error) {
				return &percentile{name: name, percent: math.NaN()}, nil
			},
		})
	}
}

type percentile struct {
	name    string
	percent float64 // NaN before the first row
	values  []float64
}

func asNumber(value driver.Value) (float64, bool) {
	if n, is := value.(int64); is {
		return float64(n), true
	}
	f, is := value.(float64)
	return f, is && !math.IsInf(f, 0)
}

func (p *percentile) Step(_ *modernc.FunctionContext, args []driver.Value) error {
	percent, isNumber := 50.0, true
	if len(args) > 1 {
		percent, isNumber = asNumber(args[1])
	}
	if !isNumber || percent < 0 || percent > 100 || !math.IsNaN(p.percent) && percent != p.percent {
		return errors.New("percentile(X, P) takes one P from 0 to 100 for all rows")
	}
	p.percent = percent
	value, isNumber := asNumber(args[0])
	switch {
	case isNumber:
		p.values = append(p.values, value)
	case args[0] != nil:
		return fmt.Errorf("%s takes finite numbers, and was given %q", p.name, asText(args[0]))
	}
	return nil
}

func (p *percentile) WindowInverse(_ *modernc.FunctionContext, args []driver.Value) error {
	if value, isNumber := asNumber(args[0]); isNumber {
		i := slices.Index(p.values, value)
		p.values = slices.Delete(p.values, i, i+1)
	}
	return nil
}

// WindowValue interpolates between the two nearest values.
func (p *percentile) WindowValue(*modernc.FunctionContext) (driver.Value, error) {
	if len(p.values) == 0 {
		return nil, nil
	}
	slices.Sort(p.values)
	rank := p.percent * float64(len(p.values)-1) / 100
	below, above := p.values[int(rank)], p.values[int(math.Ceil(rank))]
	return below + (above-below)*(rank-math.Floor(rank)), nil
}

func (*percentile) Final(*modernc.FunctionContext) {}
