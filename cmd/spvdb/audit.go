package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/verdict"
	"github.com/spvdb/spvdb/internal/vulkan"
)

const defaultPolicy = "spvdb.toml"

// checkOptions is what audit and report share.
type checkOptions struct {
	subject
	demands                 verdict.Demands
	policy                  string
	noPolicy                bool
	baseline, writeBaseline string
}

func (o *checkOptions) addFlags(cmd *cobra.Command) {
	o.subject.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&o.demands.Profiles, "profile", nil, "a `target`: a built-in name, a profile or device report, FILE:NAME, or a folder; repeatable")
	flags.StringSliceVar(&o.demands.Capabilities.Deny, "deny", nil, "`capabilities` that no shader may have")
	flags.StringSliceVar(&o.demands.Capabilities.Allow, "allow", nil, "the only `capabilities` that shaders may have, with those that they imply")
	flags.StringVar(&o.policy, "policy", "", "the policy `file` (default "+defaultPolicy+", if there is one)")
	flags.BoolVar(&o.noPolicy, "no-policy", false, "do not read "+defaultPolicy)
	flags.StringVar(&o.baseline, "baseline", "", "pass the findings that this `file` lists")
	cmd.MarkFlagsMutuallyExclusive("policy", "no-policy")
	_ = cmd.RegisterFlagCompletionFunc("profile", func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
		for _, t := range vulkan.BuiltIn() {
			names = append(names, t.Name)
		}
		return names, cobra.ShellCompDirectiveDefault
	})
}

func (o *checkOptions) loadPolicy() (*verdict.Policy, error) {
	if _, err := os.Lstat(defaultPolicy); o.noPolicy || o.policy == "" && errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return verdict.LoadPolicy(cmp.Or(o.policy, defaultPolicy))
}

// check audits the shaders, and hands use the result while their database is open.
func (o *checkOptions) check(ctx context.Context, a *app, paths []string, use func(*verdict.Result) error) error {
	if deny := o.demands.Capabilities.Deny; deny != nil && len(deny) == 0 {
		return errors.New("--deny names no capability")
	}
	policy, err := o.loadPolicy()
	if err != nil {
		return err
	}
	check, err := verdict.New(o.demands, policy)
	if err != nil {
		return err
	}
	var baseline *verdict.Baseline
	if path := cmp.Or(o.baseline, policy.BaselinePath()); path != "" && o.writeBaseline == "" {
		if baseline, err = verdict.LoadBaseline(path); err != nil {
			return err
		}
	}
	if policy != nil && len(policy.Rules) > 0 {
		o.reading.Purpose = store.Temporary // its SQL may read any relation
	}
	if err := o.open(ctx, a, paths); err != nil {
		return err
	}
	defer o.db.Close()
	result, err := check.Run(ctx, o.db, o.fresh)
	if err != nil {
		return err
	}
	if o.writeBaseline != "" {
		if baseline, err = verdict.WriteBaseline(o.writeBaseline, result); err != nil {
			return err
		}
		a.note("wrote the baseline " + o.writeBaseline)
	}
	if result.Skipped = o.skipped; baseline != nil {
		baseline.Apply(result)
	}
	return use(result)
}

func newAudit(a *app) *cobra.Command {
	var o checkOptions
	var format string
	o.reading.Purpose = store.NeedsOnly
	cmd := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Fail if some shader will not run on a target",
		Long: `Checks capabilities, extensions, SPIR-V versions, limits and features against each target, with no GPU.
It checks the database or, given paths, those files, leaving no database behind.
Unreadable files are errors. No modules, an unfinished ingest or a stale database is exit status 2.`,
		Example: `  spvdb audit build/shaders --profile android-2022 --profile devices/
  spvdb audit --deny Float64,Int64
  spvdb audit --profile roadmap-2022 --write-baseline spvdb-baseline.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			return o.check(cmd.Context(), a, paths, func(result *verdict.Result) (err error) {
				switch format {
				case "json":
					err = auditreport.JSON(a.stdout, result)
				case "sarif":
					err = auditreport.SARIF(a.stdout, result, programVersion())
				case "junit":
					err = auditreport.JUnit(a.stdout, result)
				default:
					err = auditreport.Text(a.stdout, result, o.verbose)
				}
				return conclude(result.Passed(), err)
			})
		},
	}
	o.addFlags(cmd)
	formatFlag(cmd, &format, "text", "json", "sarif", "junit")
	cmd.Flags().StringVar(&o.writeBaseline, "write-baseline", "", "accept today's findings by listing them in this `file`")
	return cmd
}
