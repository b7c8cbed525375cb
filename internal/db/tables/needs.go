package tables

import (
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/needs"
)

// auditNeeds lets an audit of a stored corpus decode nothing.
var auditNeeds = rel.Define(rel.Relation{Name: "_needs"}, encodedNeeds,
	rel.Value("needs", rel.Bytes, "", rel.BlobCell),
)

func encodedNeeds(u *analysis.Unit) ([][]byte, error) {
	list, err := u.Needs()
	return [][]byte{needs.Encode(list)}, err
}
