package metric

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/gpu/driver"
)

// Compiled are the metrics that spvdb measure gives. Each is the worst of an entry point's pipelines, and
// of the chips that have it, each with its latest driver. [Metric.Only] keeps one to a single compiler.
var Compiled = []Metric{
	compiled("registers", "max", "Vector registers, as a driver allocates them."),
	compiled("instructions", "max", "Machine instructions."),
	compiled("spills", "max", "Registers that a driver spills."),
}

// Occupancy is not among [All], as more of it is better.
var Occupancy = compiled("occupancy", "min", "Subgroups that one SIMD can hold at once.")

// compiledQuery takes the figure alone only where no pipeline has one. A failure hides every figure, as its own might
// have been the worst, unless it says that there is no such pipeline to run.
const compiledQuery = `WITH results AS (
	SELECT module_id, entry_id, pipeline_id, gpu, driver, {column} AS figure, NULL AS reason FROM gpu_costs
	UNION ALL SELECT module_id, entry_id, pipeline_id, gpu, driver, NULL, reason FROM gpu_failures
), compilers AS (
	SELECT module_id, entry_id, gpu || ', ' || driver AS name,
		coalesce({worst}(figure) FILTER (WHERE pipeline_id NOT NULL), {worst}(figure)) AS figure,
		min(reason) FILTER (WHERE reason NOT LIKE 'not supported%' AND reason NOT LIKE 'incomplete%') AS failure, min(reason) AS reason
	FROM results
	WHERE entry_id NOT NULL AND (gpu, driver) IN (SELECT gpu, driver FROM gpus WHERE iif(?1 = '', latest, gpu = ?1 AND driver = ?2))
	GROUP BY module_id, entry_id, gpu, driver
)
SELECT module_id, entry_id, iif(count(failure) = 0, {worst}(figure), NULL), coalesce(
	min(name || ': ' || failure), group_concat(name, ' and ' ORDER BY name) FILTER (WHERE figure NOT NULL),
	min(name || ': ' || coalesce(reason, 'it gives no such figure')))
FROM compilers WHERE EXISTS (SELECT 1 FROM gpus) GROUP BY module_id, entry_id`

func compiled(column, worst, doc string) Metric {
	return Measured("gpu_"+column, doc, strings.NewReplacer("{column}", column, "{worst}", worst).Replace(compiledQuery))
}

// Compiler is a chip and a driver.
type Compiler struct{ GPU, Driver string }

func (c Compiler) String() string { return c.GPU + ", " + c.Driver }

// Only returns a measured metric as one compiler gives it.
func (m Metric) Only(c Compiler) Metric {
	m.On = c
	return m
}

// Compilers lists those that a corpus was measured with: all, and each chip's latest.
func Compilers(db corpus.Corpus) (all, latest []Compiler, err error) {
	err = db.Each(`SELECT gpu, driver, latest FROM gpus ORDER BY 1, 2`, func(rows *sql.Rows) error {
		var c Compiler
		var isLatest bool
		err := rows.Scan(&c.GPU, &c.Driver, &isLatest)
		if all = append(all, c); isLatest {
			latest = append(latest, c)
		}
		return err
	})
	return all, latest, err
}

// FindCompiler returns the one that CHIP or CHIP:DRIVER names. DRIVER is the end of a driver's name, or else any part of it.
func FindCompiler(db corpus.Corpus, name string) (Compiler, error) {
	all, candidates, err := Compilers(db)
	if err != nil {
		return Compiler{}, err
	}
	chip, version, hasVersion := strings.Cut(name, ":")
	if hasVersion {
		candidates = all
	}
	matching := func(matches func(string, string) bool) []Compiler {
		return slices.DeleteFunc(slices.Clone(candidates), func(c Compiler) bool {
			return c.GPU != driver.Chip(chip) || !matches(c.Driver, version)
		})
	}
	found := matching(strings.HasSuffix)
	if len(found) == 0 {
		found = matching(strings.Contains)
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return Compiler{}, fmt.Errorf("%q could be any of %s", name, spell(found))
	case len(all) > 0:
		return Compiler{}, fmt.Errorf("nothing was measured on %q; there is %s", name, spell(all))
	}
	return Compiler{}, fmt.Errorf("nothing was measured on %q; run spvdb measure --gpu %s", name, chip)
}

func spell(compilers []Compiler) string {
	var names []string
	for _, c := range compilers {
		names = append(names, fmt.Sprintf("%q", c.GPU+":"+c.Driver))
	}
	return strings.Join(names, ", ")
}
