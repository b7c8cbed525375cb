package main

import (
	"cmp"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/db/tables"
)

// version is set by the release build.
var version string

func init() { cobra.EnableCommandSorting = false }

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "spvdb",
		Short: "Ask SQL questions of SPIR-V shaders, and check that they run on your target devices",
		Long: `spvdb keeps SPIR-V shaders in a SQLite file, answers SQL about them, and fails a release
whose shaders will not run on the target devices.

Exit status: 0 done and clean; 1 done, and something is wrong with the shaders; 2 could not do the job.`,
		Example: `  spvdb ingest shaders
  spvdb query @capability -p name=Float64
  spvdb audit --profile android-2022`,
		Version:       programVersion() + " (grammar " + tables.Catalog.GrammarVersion + ")",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			a.started = err == nil
			return err
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().StringVar(&a.database, "db", cmp.Or(os.Getenv("SPVDB_DB"), "spv.db"), "the database `file`; SPVDB_DB sets the default")
	addGroup(root, "Bring shaders in",
		newIngest(a), newBuild(a), newImport(a), newMerge(a), newForget(a))
	addGroup(root, "Find",
		newServe(a), newStats(a), newLs(a), newGrep(a), newWhich(a), newSimilar(a), newVariants(a))
	addGroup(root, "Read one shader",
		newShow(a), newDis(a), newGraph(a), newLayout(a), newExtract(a))
	addGroup(root, "Ask in SQL",
		newQuery(a), newQueries(a), newShell(a), newSchema(a), newExport(a))
	addGroup(root, "Check a release",
		newAudit(a), newLint(a), newLink(a), newCoverage(a), newRequirements(a), newProfiles(a), newReport(a))
	addGroup(root, "Follow cost and change",
		newBuilds(a), newDiff(a), newHistory(a), newMeasure(a))
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(spvdb completion bash)"
	}
	return root
}

// addGroup adds commands under one heading of the help, in this order.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}
