package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/usertable"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/update"
)

type importOptions struct {
	name    string
	asText  []string
	replace bool
	writing update.Options
}

func newImport(a *app) *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import FILE.csv",
		Short: "Store a CSV file of yours as a table, to join with the shaders",
		Long: `Stores a CSV file, as spreadsheets save it, as a table with the file's own column names and with
numbers as numbers. It says how many rows match a path or hash. A bad row imports nothing.`,
		Example: `  spvdb import timings.csv --as timings
  spvdb query "SELECT path, ms, module_size FROM timings JOIN files USING (path) JOIN modules USING (module_id)"`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), a, args[0]) },
	}
	cmd.Flags().StringVar(&o.name, "as", "", "the table's `name` (default the file's)")
	cmd.Flags().BoolVar(&o.replace, "replace", false, "replace a table of that name")
	textFlag(cmd, &o.asText)
	waitFlag(cmd, &o.writing)
	return cmd
}

func textFlag(cmd *cobra.Command, columns *[]string) {
	cmd.Flags().StringArrayVar(columns, "text", nil, "keep this `column` of the CSV file as text; repeatable")
}

// requireColumns refuses a slip in --text, which would leave a column to be read as numbers.
func requireColumns(asText []string, tables ...*usertable.Table) error {
	for _, name := range asText {
		if !slices.ContainsFunc(tables, func(t *usertable.Table) bool { return t.HasColumn(name) }) {
			return fmt.Errorf("--text %s: no CSV file has a column of that name", name)
		}
	}
	return nil
}

func (o *importOptions) run(ctx context.Context, a *app, file string) error {
	if o.name == "" {
		o.name = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	}
	table, err := usertable.Read(o.name, file, o.asText)
	if err != nil {
		return err
	}
	if err := requireColumns(o.asText, table); err != nil {
		return err
	}
	var matches string
	var flags corpusFlags
	err = flags.read(ctx, a, func(db corpus.Corpus) (err error) {
		matches, err = table.Matches(db)
		return err
	})
	if err != nil {
		return err
	}
	o.writing.Events = a.events(false)
	if err := update.Import(ctx, a.database, &table.Relation, table.Cells, o.replace, o.writing); err != nil {
		return err
	}
	render.Printer{Writer: a.stdout}.Line(matches)
	return nil
}

// withFlags gives SQL the user's CSV files for one run.
type withFlags struct {
	files, asText []string
}

func (w *withFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&w.files, "with", nil, "let the SQL read a CSV file as a table, as `NAME=FILE`; repeatable")
	textFlag(cmd, &w.asText)
}

func (w *withFlags) supply(a *app, db corpus.Corpus) error {
	if w.files == nil {
		return nil
	}
	taken, err := db.UserTables()
	if err != nil {
		return err
	}
	var supplied []*usertable.Table
	for _, pair := range w.files {
		name, file, _ := strings.Cut(pair, "=")
		if file == "" {
			return errors.New("--with takes NAME=FILE, such as timings=timings.csv")
		}
		if slices.ContainsFunc(taken, func(d relation.Description) bool { return strings.EqualFold(d.Name, name) }) {
			return fmt.Errorf("--with %s: there is a table of that name already", name)
		}
		taken = append(taken, relation.Description{Name: name})
		table, err := usertable.Read(name, file, w.asText)
		if err != nil {
			return err
		}
		matches, err := table.Matches(db)
		if err != nil {
			return err
		}
		a.note(matches)
		supplied = append(supplied, table)
		if err := db.Supply(&table.Relation, slices.Values(table.Cells)); err != nil {
			return err
		}
	}
	return requireColumns(w.asText, supplied...)
}
