package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/history"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/lint"
)

type historyOptions struct {
	capability, extension, rule string
	checks                      checkFlags
	last                        corpusFlags
	format                      string
	page                        history.Page
}

func newHistory(a *app) *cobra.Command {
	var o historyOptions
	cmd := &cobra.Command{
		Use:   "history X | --capability NAME | --extension NAME | --rule NAME",
		Short: "Tell in which builds a shader changed, or which brought a capability, extension or finding",
		Long: `X is a path in the database, a file on disk that was ingested, the end of a path, or a prefix of a SHA-256.
Each build in which its code changed is shown with its costs, needs and hazards.
--rule takes the audit's targets, lists and policy.`,
		Example: `  spvdb history lighting.frag.spv
  spvdb history --capability Float64
  spvdb history --rule limit --profile android-2022`,
		Args: func(_ *cobra.Command, args []string) error { return o.checkArguments(args) },
		RunE: func(cmd *cobra.Command, args []string) error {
			o.page.Width = a.width()
			var every corpusFlags
			return every.read(cmd.Context(), a, func(db corpus.Corpus) error {
				builds, err := history.Through(cmd.Context(), db, o.last.Build)
				if err != nil {
					return err
				}
				if len(args) == 0 {
					return o.tellSpread(cmd.Context(), a, db, builds)
				}
				return o.tellShader(cmd.Context(), a, db, builds, args[0])
			})
		},
	}
	onceFlag(cmd, &o.capability, "capability", "follow this capability, declared or implied")
	onceFlag(cmd, &o.extension, "extension", "follow this SPIR-V extension")
	onceFlag(cmd, &o.rule, "rule", "follow the findings of this rule of audit, lint or the policy")
	o.checks.addFlags(cmd)
	o.last.addLabelFlag(cmd, "stop at the build with this `label`")
	formatFlag(cmd, &o.format, "text", "json")
	cmd.Flags().BoolVarP(&o.page.All, "verbose", "v", false, "list every file")
	return cmd
}

func (o *historyOptions) checkArguments(args []string) error {
	subjects := slices.DeleteFunc(append([]string{o.capability, o.extension, o.rule}, args...), func(s string) bool { return s == "" })
	demands := o.checks.Demands
	switch {
	case len(subjects) != 1 || slices.Contains(args, ""):
		return errors.New("give one shader, --capability, --extension or --rule")
	case o.rule == "" && len(demands.Profiles)+len(demands.Capabilities.Deny)+len(demands.Capabilities.Allow) > 0:
		return errors.New("--profile, --deny and --allow are for --rule")
	}
	return nil
}

func (o *historyOptions) tellShader(ctx context.Context, a *app, db corpus.Corpus, builds []history.Build, x string) error {
	shader, err := history.OfShader(ctx, db, builds, x)
	if err != nil {
		return err
	}
	if o.format == "json" {
		return render.JSON(a.stdout, shader)
	}
	return shader.Write(a.stdout, o.page)
}

func (o *historyOptions) tellSpread(ctx context.Context, a *app, db corpus.Corpus, builds []history.Build) error {
	spread, err := o.spread(ctx, a, db, builds)
	if err != nil {
		return err
	}
	if spread.Unchecked > 0 {
		a.warn(render.Count(spread.Unchecked, "file") + " could not be checked in some build, and may have had it there; spvdb query @damaged says why")
	}
	if o.format == "json" {
		return render.JSON(a.stdout, spread)
	}
	return spread.Write(a.stdout, o.page)
}

func (o *historyOptions) spread(ctx context.Context, a *app, db corpus.Corpus, builds []history.Build) (*history.Spread, error) {
	switch {
	case o.capability != "":
		return history.OfCapability(db, builds, o.capability)
	case o.extension != "":
		return history.OfExtension(db, builds, o.extension)
	}
	o.checks.Families, o.checks.NoBaseline = finding.AuditRules, true
	o.checks.lint = slices.ContainsFunc(lint.Rules, func(rule *lint.Rule) bool { return strings.EqualFold(rule.Name, o.rule) })
	c, err := o.checks.prepare(a)
	if err != nil {
		return nil, err
	}
	return history.OfRule(ctx, db, builds, c, o.rule)
}
