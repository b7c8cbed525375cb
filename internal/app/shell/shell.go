// Package shell is the interactive SQL prompt.
package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/peterh/liner"

	"github.com/spvdb/spvdb/internal/app/activity"
	"github.com/spvdb/spvdb/internal/app/manual"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/sqltext"
	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/queries"
)

const help = `SQL ends with a semicolon. Tab completes, Ctrl-C stops a query, and Ctrl-D leaves.
  @NAME [key=value ...]  run a library query
  .queries               list the library
  .schema [RELATION]     list the relations, or describe one
  .format FORMAT         table, csv, tsv, json, jsonl or markdown
  .quit
`

// Shell reads statements and prints their results.
type Shell struct {
	DB          *store.Reader
	In          io.Reader // when it is not Interactive
	Out         *activity.Line
	Interactive bool
	Format      string
	Width       func() int
	Warn        func(string)
	Fail        func(error)

	pending string
	failed  bool
}

// Run reads until the input ends. Without a terminal, it is an error if any statement failed.
func (s *Shell) Run(ctx context.Context) error {
	if s.Interactive {
		return s.prompt(context.WithoutCancel(ctx)) // Ctrl-C is for one query, not for the shell
	}
	for in := bufio.NewReader(textfile.NewReader(s.In)); ctx.Err() == nil; {
		line, err := in.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if _, quit := s.take(ctx, line); quit || err != nil {
			break
		}
	}
	if s.take(ctx, "\n;"); s.failed {
		return errors.New("some statements failed")
	}
	return ctx.Err()
}

func historyPath() string {
	dir, err := os.UserCacheDir()
	if err != nil || os.MkdirAll(filepath.Join(dir, "spvdb"), 0o700) != nil {
		return ""
	}
	return filepath.Join(dir, "spvdb", "history")
}

func (s *Shell) prompt(ctx context.Context) error {
	editor := liner.NewLiner()
	defer editor.Close()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	editor.SetWordCompleter(Complete)
	history := historyPath() // a shell with no history still works
	if file, err := os.Open(history); err == nil {
		_, _ = editor.ReadHistory(file)
		_ = file.Close()
	}
	defer func() {
		if file, err := os.OpenFile(history, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
			_, _ = editor.WriteHistory(file)
			_ = file.Close()
		}
	}()
	fmt.Fprintln(s.Out, "Enter SQL that ends with a semicolon, @NAME for a library query, or .help")
	for {
		prompt := "spvdb> "
		if s.pending != "" {
			prompt = "  ...> "
		}
		line, err := editor.Prompt(prompt)
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			s.pending = ""
			continue
		case errors.Is(err, io.EOF):
			fmt.Fprintln(s.Out)
			return nil
		case err != nil:
			return err
		}
		stoppable, stop := signal.NotifyContext(ctx, os.Interrupt)
		entered, quit := s.take(stoppable, line+"\n")
		if stop(); quit {
			return nil
		} else if entered != "" {
			editor.AppendHistory(sqltext.OneLine(entered))
		}
	}
}

// take adds a line of input, and returns the command or statements that it completed.
func (s *Shell) take(ctx context.Context, line string) (entered string, quit bool) {
	var err error
	if words := strings.Fields(line); s.pending == "" && len(words) > 0 && strings.ContainsAny(words[0][:1], ".@") {
		entered, words = line, strings.Fields(strings.TrimSuffix(strings.TrimSpace(line), ";"))
		quit, err = s.command(ctx, words[0], words[1:])
	} else {
		s.pending += line
		statements := sqltext.Split(s.pending)
		if sqltext.InComment(s.pending) || len(statements) > 0 && !statements[len(statements)-1].Terminated {
			return "", false
		}
		if entered, s.pending = s.pending, ""; len(statements) == 0 {
			return "", false
		}
		err = s.run(ctx, queries.Query{SQL: entered}, nil)
	}
	if err != nil {
		s.failed = true
		s.Fail(err)
	}
	return entered, quit
}

func (s *Shell) command(ctx context.Context, name string, words []string) (quit bool, err error) {
	switch {
	case name[0] == '@':
		q, err := queries.Named(name)
		if err != nil {
			return false, err
		}
		arguments, err := queries.ParseArguments(slices.DeleteFunc(words, func(word string) bool { return word == "-p" }))
		if err != nil {
			return false, err
		}
		return false, s.run(ctx, q, arguments)
	case name == ".quit" || name == ".exit":
		return true, nil
	case name == ".help":
		_, err = io.WriteString(s.Out, help)
	case name == ".queries":
		err = manual.Queries(s.Out, s.Width())
	case name == ".schema" && len(words) == 1:
		var r relation.Description
		if r, err = manual.FindRelation(words[0]); err == nil {
			err = manual.Relation(s.Out, r)
		}
	case name == ".schema" || name == ".tables":
		err = manual.Relations(s.Out, tables.Catalog.Descriptions(), s.Width())
	case name == ".format" && len(words) == 1 && slices.Contains(render.Formats, words[0]):
		s.Format = words[0]
	default:
		err = fmt.Errorf("cannot do %s; .help lists the commands", strings.Join(append([]string{name}, words...), " "))
	}
	return false, err
}

func (s *Shell) run(ctx context.Context, q queries.Query, arguments map[string]string) error {
	for _, warning := range q.Warnings(arguments) {
		s.Warn(warning)
	}
	if complete, err := s.DB.Complete(); err == nil && !complete {
		s.Warn(store.Unfinished)
	}
	s.Out.Start(activity.OfQuery(s.DB))
	err := q.Run(ctx, s.DB, arguments, render.New(s.Format, s.Out, s.Width()))
	s.Out.Stop()
	if err != nil {
		return err
	}
	caveat, err := q.Caveat(ctx, s.DB)
	if caveat != "" {
		s.Warn(caveat)
	}
	return err
}
