package report

import (
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// shader is what the database says of one file in the list.
type shader struct {
	provenance.File
	compiler, version, sizeBand string
	stages, capabilities        string
	bytes, instructions         int
}

const shaderColumns = `coalesce(generator, ''), coalesce(spirv_version, ''),
	iif(module_id IS NULL, '', ` + stats.SizeBand + `), coalesce(module_size, 0), coalesce(instruction_count, 0),
	` + stats.StageList + `, ` + stats.CapabilityList

func eachShader(db corpus.Corpus, emit parallel.Emit[*shader]) error {
	var s shader
	listing := corpus.Listing{
		With: "modules", Columns: shaderColumns, Sorted: true,
		Into: []any{&s.compiler, &s.version, &s.sizeBand, &s.bytes, &s.instructions, &s.stages, &s.capabilities},
	}
	return db.EachFile(listing, func(f provenance.File, _ int64) error {
		s.File = f
		return emit(new(s), len(f.Path))
	})
}
