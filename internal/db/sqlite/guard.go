package sqlite

import (
	"slices"
	"strings"

	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// inspectingPragmas take a table or index, and change nothing.
var inspectingPragmas = []string{
	"table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo", "foreign_key_list",
	"integrity_check", "quick_check",
}

// settingPragmas change nothing when given no value.
var settingPragmas = []string{
	"application_id", "user_version", "schema_version", "data_version", "page_count", "page_size", "freelist_count",
	"journal_mode", "encoding", "database_list", "function_list", "compile_options",
}

// Guard stops SQL from changing anything. Opening read-only is not enough: ATTACH and VACUUM INTO
// create files, and the TEMP objects could still be replaced.
func (c *Conn) Guard() error {
	if _, err := modernc.Limit(c.SQL.Conn, sqlite3.SQLITE_LIMIT_ATTACHED, 0); err != nil {
		return err
	}
	authorize := func(action modernc.AuthorizerActionCode, name, value, _, _ string) modernc.AuthorizerReturnCode {
		if c.trusted || onlyReads(action, name, value) {
			return modernc.AuthorizerOK
		}
		return modernc.AuthorizerDeny
	}
	return c.raw.(modernc.AuthorizerRegisterer).RegisterAuthorizer(authorize)
}

func onlyReads(action modernc.AuthorizerActionCode, name, value string) bool {
	switch action {
	case modernc.AuthSelect, modernc.AuthRead, modernc.AuthFunction, modernc.AuthRecursive, modernc.AuthTransaction:
		return true
	case modernc.AuthPragma:
		name = strings.ToLower(name)
		return slices.Contains(inspectingPragmas, name) || value == "" && slices.Contains(settingPragmas, name)
	}
	return false
}

// Unguarded lets spvdb's own work change the TEMP objects of a guarded connection.
func (c *Conn) Unguarded(work func() error) error {
	defer func(before bool) { c.trusted = before }(c.trusted)
	c.trusted = true
	return work()
}
