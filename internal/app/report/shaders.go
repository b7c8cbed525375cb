package report

import (
	"database/sql"

	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// shader is what the database says of one file in the list.
type shader struct {
	provenance.File
	compiler, version, sizeBand string
	stages, capabilities        string
	bytes, instructions         int
}

const shadersQuery = `SELECT coalesce(label, ''), root, path, coalesce(generator, ''), coalesce(spirv_version, ''),
	iif(module_id IS NULL, '', ` + stats.SizeBand + `), coalesce(module_size, 0), coalesce(instruction_count, 0),
	coalesce((SELECT group_concat(DISTINCT ` + stats.StageName + `) FROM entry_points e WHERE e.module_id = f.module_id), ''),
	coalesce((SELECT group_concat(capability) FROM capabilities c WHERE c.module_id = f.module_id AND capability <> 'Shader'), '')
	FROM files f LEFT JOIN modules USING (module_id) ORDER BY 1, 2, 3`

func eachShader(db *store.Reader, emit parallel.Emit[*shader]) error {
	return db.Each(shadersQuery, func(rows *sql.Rows) error {
		s := &shader{}
		err := rows.Scan(&s.Label, &s.Root, &s.Path, &s.compiler, &s.version, &s.sizeBand,
			&s.bytes, &s.instructions, &s.stages, &s.capabilities)
		if err != nil {
			return err
		}
		return emit(s, len(s.Path))
	})
}
