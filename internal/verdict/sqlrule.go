package verdict

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/queries"
)

// SQLRule is a team's own rule: each row of its query is a finding.
type SQLRule struct {
	Name       string
	SQL        string
	Query      string // from the library, in place of SQL
	Parameters map[string]driver.Value
	Severity   Severity
	Message    string

	query queries.Query
}

func (s *SQLRule) check(taken []string) (err error) {
	s.Severity = cmp.Or(Severity(strings.ToLower(string(s.Severity))), Error)
	switch {
	case s.Name == "" || slices.ContainsFunc(taken, func(rule string) bool { return strings.EqualFold(rule, s.Name) }):
		return fmt.Errorf("it needs a name that no other rule has, not %q", s.Name)
	case s.Severity != Error && s.Severity != Warning:
		return fmt.Errorf("its severity is %q, not error or warning", s.Severity)
	case (s.SQL == "") == (s.Query == ""):
		return errors.New("it needs either sql, or query with the name of a library query")
	case s.Query != "":
		s.query, err = queries.Named(s.Query)
		return err
	}
	s.query = queries.Parse(s.Name, s.SQL)
	// A comparison with an alias matches nothing, and the rule would pass whatever the shaders do.
	if warnings := s.query.Warnings(s.arguments()); len(warnings) > 0 {
		return errors.New(warnings[0])
	}
	return nil
}

func (s *SQLRule) arguments() map[string]string {
	arguments := map[string]string{}
	for name, value := range s.Parameters {
		if on, ok := value.(bool); ok {
			value = pick(on, "1", "0")
		}
		arguments[name] = render.Text(value)
	}
	return arguments
}

func (s *SQLRule) run(ctx context.Context, db *store.Reader, r *Result) error {
	rows := &ruleRows{SQLRule: s, ctx: ctx, db: db, result: r}
	if err := s.query.Run(ctx, db, s.arguments(), rows); err != nil {
		return err
	}
	if rows.columns == nil {
		return errors.New("its SQL is not a query")
	}
	return nil
}

// ruleRows turns rows into findings, going by the names of their columns.
type ruleRows struct {
	*SQLRule
	ctx     context.Context
	db      *store.Reader
	result  *Result
	columns []string
	seen    map[string]bool
}

func (s *ruleRows) Begin(columns []string) error {
	s.columns, s.seen = columns, map[string]bool{}
	return nil
}

func (s *ruleRows) End() error { return nil }

func (s *ruleRows) Row(values []driver.Value) error {
	c := &Cause{Rule: s.Name, Severity: s.Severity, Remedy: cmp.Or(s.Message, s.query.Description)}
	var place File
	var where, others, details []string
	var args []any
	for i, value := range values {
		switch column, text := strings.ToLower(s.columns[i]), render.Text(value); {
		case column == "label" || column == "root" || column == "path" || column == "module_id":
			where, args = append(where, column+" IS ?"), append(args, value)
			if column == "path" {
				place.Path = text
			}
		case column == "subject":
			c.Subject = text
		case column == "message":
			c.Reason = text
		case column == "entry_point":
			c.Entry = text
		case value != nil:
			others, details = append(others, text), append(details, s.columns[i]+" "+text)
		}
	}
	c.Subject, c.Reason = cmp.Or(c.Subject, strings.Join(others, ", ")), cmp.Or(c.Reason, strings.Join(details, ", "))
	if c.Message() == "" {
		c.Remedy = "it breaks the rule " + s.Name
	}
	key := fmt.Sprintf("%q%v", args, *c) // rows that differ only in their root lead to the same files
	if s.seen[key] {
		return nil
	}
	s.seen[key] = true
	var files []File
	if slices.ContainsFunc(where, func(term string) bool { return term == "path IS ?" || term == "module_id IS ?" }) {
		err := s.db.SQL().SelectContext(s.ctx, &files, `SELECT coalesce(label, '') AS label, root, path FROM files WHERE `+strings.Join(where, " AND "), args...)
		if err != nil {
			return err
		}
	}
	if len(files) == 0 {
		files = []File{place}
	}
	for _, f := range files {
		s.result.add(f, c)
	}
	return nil
}
