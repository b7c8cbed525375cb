package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/db/update"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// parsed is a flag whose value is checked as it is given.
type parsed struct {
	kind, shown string
	set         func(string) error
}

func (p *parsed) Type() string          { return p.kind }
func (p *parsed) String() string        { return p.shown }
func (p *parsed) Set(text string) error { return p.set(text) }

// formatFlag adds --format, whose default is the first choice.
func formatFlag(cmd *cobra.Command, format *string, choices ...string) {
	choiceFlag(cmd, format, "format", "", choices...)
}

// choiceFlag adds a flag whose default is the first choice. The choices end its usage.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	*value = choices[0]
	listed := strings.Join(choices, ", ")
	cmd.Flags().Var(&parsed{"name", choices[0], func(text string) error {
		*value = strings.ToLower(text)
		if !slices.Contains(choices, *value) {
			return fmt.Errorf("choose one of %s", listed)
		}
		return nil
	}}, name, usage+listed)
	completions := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(name, completions) // fails only for a flag that is not there
}

// onceFlag adds a flag that refuses a second value, which would silently replace the first.
func onceFlag(cmd *cobra.Command, value *string, name, usage string) {
	cmd.Flags().Var(&parsed{"string", "", func(text string) error { return setOnce(value, text) }}, name, usage)
}

// fileFlag is [onceFlag] for a file that a check is weaker without. An empty name is most often
// a variable that a script did not set.
func fileFlag(cmd *cobra.Command, value *string, name, usage string) {
	cmd.Flags().Var(&parsed{"string", "", func(text string) error {
		if text == "" {
			return errors.New("it names no file")
		}
		return setOnce(value, text)
	}}, name, usage)
}

func setOnce(value *string, text string) error {
	if *value != "" && *value != text {
		return fmt.Errorf("it takes one file, and %s was given already", *value)
	}
	*value = text
	return nil
}

// switchFlag adds a Boolean that is nil unless it is given.
func switchFlag(cmd *cobra.Command, value **bool, name, usage string) {
	cmd.Flags().VarPF(&parsed{"bool", "false", func(text string) error {
		on, err := strconv.ParseBool(text)
		*value = &on
		return err
	}}, name, "", usage).NoOptDefVal = "true"
}

var errNotPositive = errors.New("it must be above 0")

func countFlag(cmd *cobra.Command, value *int, name string, shown int, usage string) {
	cmd.Flags().Var(&parsed{"n", strconv.Itoa(shown), positive(value)}, name, usage)
}

func positive(value *int) func(string) error {
	return func(text string) (err error) {
		if *value, err = strconv.Atoi(text); err == nil && *value <= 0 {
			return errNotPositive
		}
		return err
	}
}

func sizeFlag(cmd *cobra.Command, value *int64, name string, shown int64, usage string) {
	cmd.Flags().Var(&parsed{"size", humanize.IBytes(uint64(shown)), func(text string) error {
		n, err := humanize.ParseBytes(text)
		if *value = int64(min(n, math.MaxInt64)); err == nil && n == 0 {
			return errNotPositive
		}
		return err
	}}, name, usage)
}

func patternFlag(cmd *cobra.Command, patterns *[]string, name, usage string) {
	rememberedFlag(cmd, patterns, "glob", name, usage)
}

// rememberedFlag adds a repeatable value that a database keeps. An empty one makes the list empty and not nil.
func rememberedFlag(cmd *cobra.Command, values *[]string, kind, name, usage string) {
	cmd.Flags().Var(&parsed{kind, "", func(text string) error {
		*values = slices.DeleteFunc(append(*values, text), func(value string) bool { return value == "" })
		return nil
	}}, name, usage)
}

func jobsFlag(cmd *cobra.Command, o *update.Options) {
	cmd.Flags().IntVarP(&o.Jobs, "jobs", "j", 0, "modules to decode at once (default one a core)")
}

func waitFlag(cmd *cobra.Command, o *update.Options) {
	cmd.Flags().DurationVar(&o.Wait, "wait", 0, "how long to wait for another writer (default 10s)")
}

// readingFlags adds the flags of every command that reads shaders from disk.
func readingFlags(cmd *cobra.Command, o *update.Options) {
	patternFlag(cmd, &o.Include, "include", "read only the files that match; repeatable")
	patternFlag(cmd, &o.Exclude, "exclude", "leave out the files and folders that match; repeatable")
	switchFlag(cmd, &o.ScanAll, "scan-all", "search files of no known form for embedded modules")
	rememberedFlag(cmd, &o.Dictionaries, "file", "vcs-dictionary", "a zstd dictionary that Source 2 shaders need; repeatable")
	cmd.Flags().Var(&parsed{"string", "", func(text string) error {
		o.DefinesFrom = cmp.Or(o.DefinesFrom, new(string))
		return setOnce(o.DefinesFrom, text)
	}}, "defines-from", "take each module's source and defines from a CSV `file`, or a pattern such as {source}.{FOG}.spv")
	jobsFlag(cmd, o)
	sizeFlag(cmd, &o.Limits.ModuleSize, "max-module-size", container.DefaultLimits.ModuleSize, "largest module")
	sizeFlag(cmd, &o.Limits.ExpandedSize, "max-expanded-size", container.DefaultLimits.Expanded, "most bytes decompressed from one file")
	countFlag(cmd, &o.Limits.Nesting, "max-nesting", container.DefaultLimits.Nesting, "most containers inside one another")
	typeLimitFlags(cmd, &o.Limits.TypeDepth, &o.Limits.Members)
}

func typeLimitFlags(cmd *cobra.Command, depth, members *int) {
	countFlag(cmd, depth, "max-type-depth", reflect.DefaultLimits.TypeDepth, "most types inside one another")
	countFlag(cmd, members, "max-members", reflect.DefaultLimits.Members, "most members flattened from one block")
}
