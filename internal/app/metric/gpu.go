package metric

import (
	"database/sql"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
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
	WHERE ` + everyModule + ` AND entry_id NOT NULL
		AND (gpu, driver) IN (SELECT gpu, driver FROM gpus WHERE iif(?1 = '', latest, gpu = ?1 AND driver = ?2))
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
type Compiler struct {
	GPU    string `json:"gpu"`
	Driver string `json:"driver"`
}

func (c Compiler) String() string { return c.GPU + ", " + c.Driver }

// HasResults reports whether the compiler was given any of a corpus.
func (c Compiler) HasResults(db corpus.Corpus) (has bool, err error) {
	const query = `SELECT EXISTS (SELECT 1 FROM gpu_costs WHERE gpu = ?1 AND driver = ?2)
		OR EXISTS (SELECT 1 FROM gpu_failures WHERE gpu = ?1 AND driver = ?2)`
	err = db.Each(query, func(rows *sql.Rows) error { return rows.Scan(&has) }, c.GPU, c.Driver)
	return has, err
}

// Only returns a measured metric as one compiler gives it.
func (m Metric) Only(c Compiler) Metric {
	m.On = c
	return m
}

// Only keeps each measured metric of the set to one compiler.
func (s Set) Only(c Compiler) Set {
	kept := slices.Clone(s)
	for i, m := range s {
		if m.IsMeasured() {
			kept[i] = m.Only(c)
		}
	}
	return kept
}

// Compilers lists those that a corpus was measured with: all, and each chip's latest.
func Compilers(db corpus.Corpus) (all, latest []Compiler, err error) {
	targets, err := db.Figures().Targets()
	for _, t := range targets {
		if all = append(all, Compiler{t.GPU, t.Driver}); t.Latest {
			latest = append(latest, Compiler{t.GPU, t.Driver})
		}
	}
	return all, latest, err
}

// FindCompiler returns the one that CHIP:DRIVER names, or a chip's latest.
func FindCompiler(db corpus.Corpus, name string) (Compiler, error) {
	t, err := db.Figures().Find(name)
	return Compiler{t.GPU, t.Driver}, err
}
