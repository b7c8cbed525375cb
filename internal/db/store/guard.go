package store

import (
	"errors"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/spvdb/spvdb/internal/base/setting"
)

// ErrReadOnly is the answer to SQL that would change something.
var ErrReadOnly = errors.New("this statement is not allowed: the database is open read-only (" + setting.Writable + " lets SQL change it)")

var (
	// inspectingPragmas take a table or index, and change nothing.
	inspectingPragmas = []string{"table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo", "foreign_key_list", "integrity_check", "quick_check"}
	// settingPragmas change nothing when given no value.
	settingPragmas = []string{"application_id", "user_version", "schema_version", "data_version", "page_count", "page_size", "freelist_count", "journal_mode", "encoding", "database_list", "function_list", "compile_options"}
)

// guard stops SQL from changing anything. Opening read-only is not enough: ATTACH and VACUUM INTO
// create files, and the TEMP objects could still be replaced.
func (r *Reader) guard() error {
	if _, err := sqlite.Limit(r.Conn.Conn, sqlite3.SQLITE_LIMIT_ATTACHED, 0); err != nil {
		return err
	}
	return r.raw.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(
		func(action sqlite.AuthorizerActionCode, name, value, _, _ string) sqlite.AuthorizerReturnCode {
			switch action {
			case sqlite.AuthSelect, sqlite.AuthRead, sqlite.AuthFunction, sqlite.AuthRecursive, sqlite.AuthTransaction:
				return sqlite.AuthorizerOK
			case sqlite.AuthPragma:
				if name = strings.ToLower(name); slices.Contains(inspectingPragmas, name) || value == "" && slices.Contains(settingPragmas, name) {
					return sqlite.AuthorizerOK
				}
			}
			return sqlite.AuthorizerDeny
		})
}
