package check

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/sqltext"
	"github.com/spvdb/spvdb/internal/db/advice"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
	"github.com/spvdb/spvdb/queries"
)

// sqlRule is a policy's own rule, of which each row is a finding.
type sqlRule struct {
	policy.OwnRule
	policy    *policy.Policy
	query     queries.Query
	arguments map[string]string
	warnings  []string
}

func (s sqlRule) name() string { return s.Name }

func compileSQLRule(own policy.OwnRule, p *policy.Policy) (rule sqlRule, err error) {
	rule = sqlRule{OwnRule: own, policy: p, arguments: map[string]string{}}
	for name, value := range own.Parameters {
		rule.arguments[name] = argumentText(value)
	}
	if own.Query != "" {
		rule.query, err = queries.Named(own.Query)
		return rule, err
	}
	rule.query = queries.Parse(own.Name, own.SQL)
	// A comparison with a name that never occurs matches nothing, so the rule may pass whatever the shaders do.
	// An alias is refused. Any other name only gets a warning, as it may be meant for a later grammar.
	impossible := advice.ImpossibleNames(tables.Catalog, own.SQL, rule.arguments)
	for _, warning := range rule.query.Warnings(rule.arguments) {
		if !slices.Contains(impossible, warning) {
			return rule, errors.New(warning)
		}
		rule.warnings = append(rule.warnings, warning)
	}
	return rule, nil
}

func argumentText(value driver.Value) string {
	switch value {
	case true:
		return "1"
	case false:
		return "0"
	}
	return render.Text(value)
}

func (s sqlRule) run(ctx context.Context, db corpus.Corpus, run *verdict.Run) error {
	for _, warning := range s.warnings {
		db.Notify("rule " + s.Name + ": " + warning)
	}
	rows, err := s.rowsByBuild(ctx, db)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := s.report(row, db, run); err != nil {
			return err
		}
	}
	caveat, err := s.query.Caveat(ctx, db)
	if caveat != "" {
		problem := verdict.Problem{Rule: verdict.RuleUnchecked, Severity: finding.Warning, Subject: s.Name, Does: caveat}
		run.PolicyFile().Add(problem, finding.Site{})
	}
	return err
}

// rowsByBuild runs the rule, and finds the build of each row that would else be blamed on them all.
func (s sqlRule) rowsByBuild(ctx context.Context, db corpus.Corpus) ([]ruleRow, error) {
	whole, err := s.rowsOf(ctx, db)
	if err != nil {
		return nil, err
	}
	if db.Build().Known || whole.has("label") || whole.has("module_id") && !whole.has("path") {
		return whole.rows, nil
	}
	builds, err := db.Builds()
	if err != nil || len(builds) < 2 {
		return whole.rows, err
	}
	// SQL that names labels may compare builds, so only the rows that it gives for all of them count.
	compares := sqltext.Mentions(s.query.SQL, "label")
	distinct := slices.Clone(whole.rows)
	labelsOf := map[string][]string{} // the builds that give a row alone
	for _, build := range builds {
		alone, err := s.rowsOfBuild(ctx, db, build.Label)
		if err != nil {
			return nil, fmt.Errorf("in the build %q: %w", build.Label, err)
		}
		for _, row := range alone.rows {
			key := row.key()
			if !compares && !whole.seen[key] && labelsOf[key] == nil {
				distinct = append(distinct, row)
			}
			labelsOf[key] = append(labelsOf[key], build.Label)
		}
	}
	var rows []ruleRow
	for _, row := range distinct {
		labels := labelsOf[row.key()]
		if len(labels) == len(builds) || compares && labels == nil {
			rows = append(rows, row) // it is about no one build
			continue
		}
		for _, label := range labels {
			rows = append(rows, row.inBuild(label))
		}
	}
	return rows, nil
}

func (s sqlRule) rowsOfBuild(ctx context.Context, every corpus.Corpus, label string) (*ruleRows, error) {
	db, err := every.OpenBuild(ctx, label)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if err := DeclareStages(db, s.policy); err != nil {
		return nil, err
	}
	return s.rowsOf(ctx, db)
}

func (s sqlRule) rowsOf(ctx context.Context, db corpus.Corpus) (*ruleRows, error) {
	rows := &ruleRows{seen: map[string]bool{}}
	if err := s.query.Run(ctx, db, s.arguments, rows); err != nil {
		return nil, err
	}
	if rows.columns == nil {
		return nil, errors.New("its SQL is not a query")
	}
	return rows, nil
}

// ruleRows collects the distinct rows of a rule, going by the names of their columns.
type ruleRows struct {
	columns []string
	rows    []ruleRow
	seen    map[string]bool
}

func (s *ruleRows) has(column string) bool {
	return slices.ContainsFunc(s.columns, func(name string) bool { return strings.EqualFold(name, column) })
}

func (s *ruleRows) Begin(columns []string) error {
	s.columns = columns
	return nil
}

func (s *ruleRows) End() error { return nil }

// ruleRow is one row, sorted into what it says and where.
type ruleRow struct {
	subject, message, entry string
	path                    string
	where                   map[string]driver.Value // by column of files
}

func (s *ruleRows) read(values []driver.Value) ruleRow {
	row := ruleRow{where: map[string]driver.Value{}}
	var others, details []string
	for i, value := range values {
		text := render.Text(value)
		switch column := strings.ToLower(s.columns[i]); column {
		case "label", "root", "module_id":
			row.where[column] = value
		case "path":
			row.where[column], row.path = value, text
		case "subject":
			row.subject = text
		case "message":
			row.message = text
		case "entry_point":
			row.entry = text
		default:
			if value != nil {
				others = append(others, text)
				details = append(details, s.columns[i]+" "+text)
			}
		}
	}
	row.subject = cmp.Or(row.subject, strings.Join(others, ", "))
	row.message = cmp.Or(row.message, strings.Join(details, ", "))
	return row
}

func (row ruleRow) key() string { return fmt.Sprintf("%#v", row) }

func (row ruleRow) inBuild(label string) ruleRow {
	row.where = maps.Clone(row.where)
	row.where["label"] = relation.TextValue(label)
	return row
}

func (s *ruleRows) Row(values []driver.Value) error {
	row := s.read(values)
	if key := row.key(); !s.seen[key] {
		s.seen[key], s.rows = true, append(s.rows, row)
	}
	return nil
}

func (s sqlRule) report(row ruleRow, db corpus.Corpus, run *verdict.Run) error {
	problem := verdict.Problem{
		Rule:     s.Name,
		Own:      true,
		Severity: s.Severity,
		Subject:  row.subject,
		Does:     row.message,
		Lack:     cmp.Or(s.Message, s.query.Description),
	}
	if problem.Subject+problem.Does+problem.Lack == "" {
		problem.Lack = "it breaks the rule " + s.Name
	}
	files, err := row.files(db)
	for _, f := range files {
		run.File(f).Add(problem, finding.Site{Entry: row.entry, Identity: row.message})
	}
	return err
}

// files returns the files that a row is about, or else one with whatever path the row gave.
func (row ruleRow) files(db corpus.Corpus) (files []provenance.File, err error) {
	_, hasPath := row.where["path"]
	_, hasModule := row.where["module_id"]
	if hasPath || hasModule {
		var terms []string
		var args []driver.Value
		for _, column := range slices.Sorted(maps.Keys(row.where)) {
			terms = append(terms, column+" IS ?")
			args = append(args, row.where[column])
		}
		err = db.EachFile(corpus.Listing{Where: strings.Join(terms, " AND "), Args: args}, func(f provenance.File, _ int64) error {
			files = append(files, f)
			return nil
		})
	}
	if len(files) == 0 {
		files = []provenance.File{{Label: render.Text(row.where["label"]), Path: row.path}}
	}
	return files, err
}
