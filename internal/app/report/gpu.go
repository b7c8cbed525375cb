package report

import (
	"database/sql"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// gpuSection is what one compiler made of the corpus. The counts are of distinct entry points.
type gpuSection struct {
	metric.Compiler
	Measured, Spilling, Failed, Unmeasured int
	Costliest                              []gpuRow
}

// gpuRow is an entry point in the pipeline where it takes most registers. A figure that the driver does not give is NULL.
type gpuRow struct {
	File                                       *provenance.File
	Entry, Stage                               string
	Registers, Occupancy, Spills, Instructions sql.Null[int]
}

const (
	gpuTotals = `WITH results AS (
		SELECT module_id, entry_id, 1 AS measured, spills FROM gpu_costs WHERE gpu = ?1 AND driver = ?2
		UNION ALL SELECT module_id, entry_id, 0, 0 FROM gpu_failures WHERE gpu = ?1 AND driver = ?2 AND entry_id NOT NULL)
	SELECT count(*) FILTER (WHERE measured), count(*) FILTER (WHERE spills), count(*) FILTER (WHERE NOT measured),
		(SELECT count(*) FROM entry_points) - count(*)
	FROM (SELECT max(measured) AS measured, max(spills) AS spills FROM results GROUP BY module_id, entry_id)`

	gpuCostliest = `WITH worst AS MATERIALIZED (
		SELECT module_id, entry_id, max(registers) AS registers, occupancy, spills, instructions FROM gpu_costs WHERE gpu = ?1 AND driver = ?2
		GROUP BY module_id, entry_id ORDER BY 3 DESC, spills DESC, instructions DESC, 1, 2 LIMIT 20)
	SELECT coalesce(label, ''), root, min(path), entry_point, stage, registers, occupancy, spills, instructions
	FROM worst JOIN entry_points USING (module_id, entry_id) JOIN files USING (module_id)
	GROUP BY module_id, entry_id ORDER BY registers DESC, spills DESC, instructions DESC, 3`
)

func gpuSections(db corpus.Corpus) (sections []gpuSection, err error) {
	_, latest, err := metric.Compilers(db)
	for i := 0; i < len(latest) && err == nil; i++ {
		s := gpuSection{Compiler: latest[i]}
		if err = s.read(db); s.Measured+s.Failed > 0 {
			sections = append(sections, s)
		}
	}
	return sections, err
}

func (s *gpuSection) read(db corpus.Corpus) error {
	totals := func(rows *sql.Rows) error { return rows.Scan(&s.Measured, &s.Spilling, &s.Failed, &s.Unmeasured) }
	if err := db.Each(gpuTotals, totals, s.GPU, s.Driver); err != nil {
		return err
	}
	return db.Each(gpuCostliest, func(rows *sql.Rows) error {
		r := gpuRow{File: &provenance.File{}}
		err := rows.Scan(&r.File.Label, &r.File.Root, &r.File.Path, &r.Entry, &r.Stage, &r.Registers, &r.Occupancy, &r.Spills, &r.Instructions)
		s.Costliest = append(s.Costliest, r)
		return err
	}, s.GPU, s.Driver)
}
