package content

import (
	"database/sql"
	"encoding/hex"

	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// EachHash visits the rows of the table that holds the modules relation.
func EachHash(conn *sqlite.Conn, modules string, visit func(moduleID int64, hash analysis.Hash) error) error {
	var id int64
	var text sql.RawBytes
	return conn.Each(`SELECT module_id, sha256 FROM main.`+modules, func(rows *sql.Rows) error {
		if err := rows.Scan(&id, &text); err != nil {
			return err
		}
		var hash analysis.Hash
		if _, err := hex.AppendDecode(hash[:0], text); err != nil {
			return err
		}
		return visit(id, hash)
	})
}
