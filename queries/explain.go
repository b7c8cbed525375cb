package queries

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/schema"
)

var (
	missingName   = pattern.Lazy(`no such (table|column): "?(?:\w+\.)?([^\s"]+)`)
	ambiguousName = pattern.Lazy(`ambiguous column name: (\w+)`)
)

// explain words a SQL error for the person who wrote the statement.
func explain(ctx context.Context, db Database, statement string, err error) error {
	message, fromSQLite := sqlite.Message(err)
	if !fromSQLite {
		return err
	}
	missing := missingName().FindStringSubmatch(message)
	switch {
	case missing != nil && missing[1] == "table" && strings.EqualFold(missing[2], "findings"):
		message += " (it needs --profile, --policy or --lint)"
	case missing != nil && missing[1] == "table":
		message += suggest.Hint(missing[2], tableNames(ctx, db)) + " (spvdb schema lists the relations)"
	case missing != nil:
		message += columnHint(statement, missing[2])
	case ambiguousName().MatchString(message):
		message += "; put its table's name in front, or join with USING"
	}
	return errors.New(message)
}

func tableNames(ctx context.Context, db Database) (names []string) {
	for _, r := range schema.Relations() { // a connection may lack those that its SQL does not name
		names = append(names, r.Name)
	}
	// Without the user's names there is only no suggestion.
	_ = db.Query(ctx, `SELECT name FROM pragma_table_list WHERE name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*' ORDER BY name`, nil, func(rows *sql.Rows) error {
		for name := ""; rows.Next() && rows.Scan(&name) == nil; {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// columnHint looks among the relations that the statement names, and then in the others.
func columnHint(statement, column string) string {
	words := regexp.MustCompile(`\w+`).FindAllString(strings.ToLower(statement), -1)
	var near, all, holders []string
	for _, r := range schema.Relations() {
		for _, c := range r.Columns {
			all = append(all, c.Name)
			if slices.Contains(words, r.Name) {
				near = append(near, c.Name)
			}
			if strings.EqualFold(c.Name, column) {
				holders = append(holders, r.Name)
			}
		}
	}
	const enough = 4
	switch hint := suggest.Hint(column, near); {
	case len(holders) > 0:
		return "; it is a column of " + strings.Join(holders[:min(len(holders), enough)], ", ")
	case hint != "":
		return hint
	}
	return suggest.Hint(column, all)
}
