package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/search"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/match"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

type grepOptions struct {
	corpus       corpusFlags
	search       search.Search
	stages       []string
	format       string
	files, count bool
	palette      func() render.Palette
}

func newGrep(a *app) *cobra.Command {
	var o grepOptions
	cmd := &cobra.Command{
		Use:   "grep PATTERN [PATH...]",
		Short: "Find a pattern of instructions",
		Long: `Finds instructions in the database, or in these paths, and prints their code and source line.

A pattern is an instruction with its operands. An operand is another pattern, _ for anything, a name
such as x for the same value twice, a number, const for any constant, or an enum's name.
A|B is either, and ... is any more operands. Commutative operands match either way round, and values
are followed through local variables.

Exit status: 0 if something matched; 1 if nothing did; 2 if nothing did and a file could not be searched.`,
		Example: `  spvdb grep 'FAdd(FMul(_, _), _)'
  spvdb grep 'Pow(_, 2.0)' shaders
  spvdb grep ImageSampleImplicitLod --in-loop --stage fragment`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), a, args[0], args[1:]) },
	}
	o.corpus.addFlags(cmd)
	o.palette = sync.OnceValue(colourFlag(cmd, a))
	formatFlag(cmd, &o.format, "text", "json")
	stageFlag(cmd, &o.stages)
	cmd.Flags().BoolVar(&o.search.Direct, "direct", false, "do not follow values through variables")
	cmd.Flags().BoolVar(&o.search.InLoop, "in-loop", false, "only in a loop, or in a function that is called from one")
	cmd.Flags().BoolVarP(&o.files, "files-with-matches", "l", false, "print only the names of the files")
	cmd.Flags().BoolVarP(&o.count, "count", "c", false, "print only each file's name and number of matches")
	cmd.MarkFlagsMutuallyExclusive("files-with-matches", "count", "format")
	return cmd
}

func (o *grepOptions) run(ctx context.Context, a *app, pattern string, paths []string) (err error) {
	if o.search.Pattern, err = match.Compile(pattern); err != nil {
		return err
	}
	if o.search.Stages, err = reflect.StagesNamed(o.stages); err != nil {
		return err
	}
	o.search.WithCode = !o.files && !o.count
	if err := o.corpus.open(ctx, a, paths); err != nil {
		return err
	}
	db := o.corpus.db
	defer db.Close()
	if err := db.RequireComplete(); err != nil {
		return err
	}
	db.WarnIfStale(ctx, a.warn)
	out, document := bufio.NewWriterSize(a.stdout, 64<<10), search.NewDocument()
	matched, unsearched := false, 0
	err = o.search.Each(ctx, db, func(f search.Found) error {
		if matched = matched || f.Matches != nil; f.Failure != nil {
			unsearched++
			a.warn(f.String() + " was not searched: " + f.Failure.Error())
		}
		return o.write(out, document, f)
	})
	if err == nil && o.format == "json" {
		err = render.JSON(out, document)
	}
	switch err = cmp.Or(err, out.Flush()); {
	case err != nil || matched:
		return err
	case unsearched > 0:
		return fmt.Errorf("nothing matched, but %s could not be searched", render.Count(unsearched, "file"))
	}
	return errFindings
}

func (o *grepOptions) write(out *bufio.Writer, document *search.Document, f search.Found) error {
	switch {
	case o.format == "json":
		document.Add(f)
	case f.Matches == nil:
	case o.files:
		render.Printer{Writer: out}.Line(f.String())
	case o.count:
		render.Printer{Writer: out}.Line(f.String(), ":", strconv.Itoa(len(f.Matches)))
	default:
		f.WriteText(out, o.palette())
	}
	_, err := out.Write(nil) // a closed pipe ends the search
	return err
}
