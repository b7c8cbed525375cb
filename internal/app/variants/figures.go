package variants

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/metric"
)

// figures has a value for each of [compared].
type figures = metric.Module

var compared = append(metric.Set{metric.Occupancy}, metric.All...)

// chooseCompiler picks one, as the difference between the worst figures of several would be no GPU's.
func chooseCompiler(db corpus.Corpus, name string) (chosen metric.Compiler, err error) {
	if name != "" {
		return metric.FindCompiler(db, name)
	}
	const busiest = `SELECT gpu, driver FROM gpus g WHERE latest
		ORDER BY (SELECT count(*) FROM gpu_costs WHERE gpu = g.gpu AND driver = g.driver) DESC, 1, 2 LIMIT 1`
	err = db.Each(busiest, func(rows *sql.Rows) error { return rows.Scan(&chosen.GPU, &chosen.Driver) })
	return chosen, err
}

// examine gives members their hashes and, where there is another to compare with, their figures.
func examine(ctx context.Context, db corpus.Corpus, families []Family, gpu metric.Compiler) error {
	var wanted []int64
	for _, f := range families {
		if len(f.Members) > 1 && slices.ContainsFunc(f.Members, func(m Member) bool { return len(m.Defines) > 0 }) {
			for _, m := range f.Members {
				wanted = append(wanted, m.ModuleID)
			}
		}
	}
	modules, err := compared.Only(gpu).Read(ctx, db, wanted)
	if err != nil {
		return err
	}
	hashes, err := db.CanonicalHashes(ctx)
	for _, f := range families {
		for i := range f.Members {
			m := &f.Members[i]
			m.Hash, m.figures = hashes[m.ModuleID], modules[m.ModuleID]
		}
	}
	return err
}

// entryPoints tells apart the stages that one source is compiled to.
func (m *Member) entryPoints() string {
	var names []string
	for _, e := range m.figures.Entries {
		names = append(names, e.Stage, e.Name)
	}
	return strings.Join(names, "\x00")
}
