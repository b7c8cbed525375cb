package tables

import (
	"encoding/hex"

	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/canon"
)

// moduleHash is worked out only if it is read.
type moduleHash struct {
	*canon.Kind
	unit *analysis.Unit
}

func hashesOf(u *analysis.Unit) (list []moduleHash, _ error) {
	for _, kind := range canon.Kinds {
		list = append(list, moduleHash{kind, u})
	}
	return list, nil
}

var hashes = rel.Define(rel.Relation{
	Name: "hashes", Storage: rel.OnDemand, Typical: len(canon.Kinds),
	Doc:     "One row per hash by which a tool may know a module.",
	Example: "SELECT count(DISTINCT hash) AS shaders FROM hashes WHERE kind = 'canonical'",
}, hashesOf,
	rel.Word("kind", "`sha256`, `sha1` or `blake3` of the bytes; `fossilize`, its key in an archive; `code`, as `modules.code_hash`; "+
		"or `canonical`, which also leaves out non-semantic instructions.", func(h moduleHash) string { return h.Name }),
	rel.Word("hash", "In lower-case hex.", func(h moduleHash) string { return hex.EncodeToString(h.Of(h.unit.Bytes, h.unit.Module)) }),
)
