// Package metric is the one list of the figures that an entry point is judged by, and the way to get them.
package metric

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/shader/flow"
)

// Metric is a figure of an entry point, of which less is better. It may be unknown for any one of them.
type Metric struct {
	Name string
	Doc  string
	On   Compiler // the one that a measured metric is kept to, if any

	column int    // of entry_point_costs
	query  string // in place of that, for one that is measured
}

// IsMeasured reports whether the figures are stored measurements, which the module's bytes do not decide.
func (m Metric) IsMeasured() bool { return m.query != "" }

// IsReducedPrecision reports whether a metric counts arithmetic of less than 32 bits. That grows when work is added
// and also when work gets cheaper, so a change of it is neither better nor worse.
func IsReducedPrecision(name string) bool {
	return name == flow.Arithmetic16.String() || name == flow.ArithmeticMediump.String()
}

// Measured defines a metric whose figures are stored. The query gives module_id, entry_id, the figure and
// its [Value.Basis], with at most one row for each entry point. One with no row is unknown. So is one with a NULL figure,
// whose last column is its [Value.Failure]. The parameters ?1 and ?2 are the fields of [Metric.On].
func Measured(name, doc, query string) Metric { return Metric{Name: name, Doc: doc, query: query} }

var costs = tables.Catalog.Find("entry_point_costs")

// Costs are the metrics that come from a module's code: the columns of entry_point_costs.
var Costs = costColumns()

// All is every metric, in the order in which they are shown.
var All = slices.Concat(Costs, Compiled)

func costColumns() (list []Metric) {
	for i, column := range costs.Columns {
		if !slices.Contains(costs.Key, column.Name) {
			list = append(list, Metric{Name: column.Name, Doc: column.Doc, column: i})
		}
	}
	return list
}

// Names returns the name of every metric.
func Names() (names []string) {
	for _, m := range All {
		names = append(names, m.Name)
	}
	return names
}

// Named returns the metric that a user named.
func Named(name string) (Metric, error) {
	names := Names()
	if i := slices.Index(names, name); i >= 0 {
		return All[i], nil
	}
	hint := suggest.Hint(name, names)
	if hint == "" {
		hint = "; there are " + strings.Join(names, ", ")
	}
	return Metric{}, fmt.Errorf("there is no metric %q%s", name, hint)
}
