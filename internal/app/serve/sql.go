package serve

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/sqltext"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/queries"
	"github.com/spvdb/spvdb/schema"
)

const (
	sqlPageSize     = 200
	parameterPrefix = ":"
	firstQuery      = "SELECT path, module_size, instruction_count\nFROM files JOIN modules USING (module_id)\nORDER BY module_size DESC\nLIMIT 20"
)

type sqlView struct {
	question
	Library   []queries.Query
	Relations []schema.Relation
	Tables    []*table
	Pager     pager
	Failure   string
	IsCut     bool // there are more rows than Pager counts
}

// question is the SQL of a request, with its arguments.
type question struct {
	queries.Query
	Fields    []field
	arguments map[string]string
}

// field is the input for a parameter.
type field struct {
	queries.Parameter
	Value string
}

// question takes the text in "sql", or else the library's "query". Text that is a library query's own still counts as that.
func (v *visit) question() (q question, err error) {
	text := strings.ReplaceAll(v.Param("sql"), "\r\n", "\n") // as forms send it
	if name := v.Param("query"); name != "" {
		if q.Query, err = queries.Named(name); err != nil {
			return q, refusal{http.StatusNotFound, err}
		}
	}
	if q.Name == "" || text != "" && text != q.SQL {
		q.Query = queries.Parse("", cmp.Or(text, firstQuery))
	}
	q.arguments = map[string]string{}
	for _, statement := range sqltext.Split(q.SQL) {
		for _, name := range statement.Parameters {
			q.addField(name, v.Param(parameterPrefix+name))
		}
	}
	return q, nil
}

func (q *question) addField(name, value string) {
	if slices.ContainsFunc(q.Fields, func(f field) bool { return f.Name == name }) {
		return
	}
	f := field{queries.Parameter{Name: name, Required: true}, value}
	if i := slices.IndexFunc(q.Parameters, func(p queries.Parameter) bool { return p.Name == name }); i >= 0 {
		f.Parameter = q.Parameters[i]
	}
	if q.Fields = append(q.Fields, f); value != "" {
		q.arguments[name] = value
	}
}

// Missing names the parameters that have yet to be filled in.
func (q question) Missing() (names []string) {
	for _, f := range q.Fields {
		if f.Required && f.Value == "" {
			names = append(names, parameterPrefix+f.Name)
		}
	}
	return names
}

// answer runs the question as spvdb query would, within the server's limits.
func (v *visit) answer(q question, to render.Writer) error {
	for _, warning := range q.Warnings(q.arguments) {
		v.notify(warning)
	}
	if err := v.supplyRelations(q.SQL); err != nil {
		return err
	}
	err := v.Limits.Run(v.ctx, to, func(ctx context.Context, to render.Writer) error {
		if err := q.Run(ctx, v.db, q.arguments, to); err != nil {
			return err
		}
		caveat, err := q.Caveat(ctx, v.db)
		if caveat != "" {
			v.notify(caveat)
		}
		return err
	})
	switch {
	case errors.Is(err, store.ErrReadOnly):
		return errors.New("this statement is not allowed: the explorer is read-only")
	case errors.Is(err, store.ErrTooSlow):
		return fmt.Errorf("%w; spvdb query has no such limit, and spvdb serve --timeout sets it", err)
	case errors.Is(err, store.ErrTooManyRows):
		return fmt.Errorf("%w; spvdb query gives them all, and spvdb serve --max-rows sets the limit", err)
	}
	return err
}

// supplyRelations gives the connection what comes from the audit and the policy, if the SQL wants it.
func (v *visit) supplyRelations(text string) error {
	if sqltext.Mentions(text, "stage_groups") {
		request, err := v.demands()
		if err == nil {
			err = check.DeclareStages(v.db, request.Policy)
		}
		if err != nil {
			v.notify("stages are not paired by the policy: " + err.Error())
		}
	}
	if !sqltext.Mentions(text, check.FindingsTable.Name) {
		return nil
	}
	findings, err := v.audit()
	if err != nil {
		return err
	}
	relation, err := check.FindingsOf(v.db, findings.Audit)
	if err != nil {
		return err
	}
	return relation.Supply(v.db)
}

func sqlPage(v *visit) (page sqlView, err error) {
	if page.question, err = v.question(); err != nil {
		return page, err
	}
	page.Library = queries.Library()
	if page.Relations, err = v.relations(); err != nil || page.Missing() != nil {
		return page, err
	}
	result := &tables{offset: v.pageOffset(sqlPageSize), limit: sqlPageSize}
	if err := v.answer(page.question, result); err != nil {
		page.Failure, page.IsCut = err.Error(), true
	}
	page.Tables, page.Pager = result.All, v.pagerAt(result.offset, sqlPageSize, result.count)
	if page.Pager.First-1 != result.offset {
		page.Failure, page.Tables = cmp.Or(page.Failure, "the result has no such page"), nil
	}
	return page, nil
}

// relations describes spvdb's relations, and then the user's tables.
func (v *visit) relations() ([]schema.Relation, error) {
	findings := check.FindingsTable.Describe()
	relations := append(schema.Relations(), schema.Relation{Name: findings.Name, Description: findings.Description, Example: findings.Example})
	for _, c := range findings.Columns {
		last := &relations[len(relations)-1]
		last.Columns = append(last.Columns, schema.Column(c))
	}
	const columns = `SELECT t.name, c.name, lower(c.type) FROM main.sqlite_schema t, pragma_table_info(t.name, 'main') c
		WHERE t.type = 'table' AND t.name NOT GLOB '_*' AND t.name NOT GLOB 'sqlite_*' AND t.sql NOT LIKE 'CREATE VIRTUAL%' ORDER BY 1, c.cid`
	own := len(relations)
	err := v.db.Each(columns, func(rows *sql.Rows) error {
		var name string
		var c schema.Column
		err := rows.Scan(&name, &c.Name, &c.Type)
		i := slices.IndexFunc(relations, func(r schema.Relation) bool { return r.Name == name })
		if i < 0 {
			i, relations = len(relations), append(relations, schema.Relation{Name: name, Description: "A table of your own."})
		}
		if i >= own {
			relations[i].Columns = append(relations[i].Columns, c)
		}
		return err
	})
	return relations, err
}

// sendCSV sends nothing until it has the whole result, as a file that was cut short would look complete.
func sendCSV(v *visit, w http.ResponseWriter) error {
	q, err := v.question()
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := v.answer(q, render.New("csv", &file, 0)); err != nil {
		return badRequest(err)
	}
	v.close()
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="`+cmp.Or(q.Name, "query")+`.csv"`)
	_, _ = file.WriteTo(w) // fails only if the browser has gone
	return nil
}
