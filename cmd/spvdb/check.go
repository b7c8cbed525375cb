package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/build"
	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
	"github.com/spvdb/spvdb/internal/vulkan"
)

const defaultPolicy = "spvdb.toml"

// checkFlags is what shaders are held to: the flags that every checking command shares.
type checkFlags struct {
	check.Request
	policyPath string
	noPolicy   bool
	lint       bool
	validate   bool
}

func (s *checkFlags) addPolicyFlags(cmd *cobra.Command) {
	fileFlag(cmd, &s.policyPath, "policy", "the policy `file` (default "+defaultPolicy+", if there is one)")
	cmd.Flags().BoolVar(&s.noPolicy, "no-policy", false, "do not read "+defaultPolicy)
	cmd.MarkFlagsMutuallyExclusive("policy", "no-policy")
}

func (s *checkFlags) addProfileFlag(cmd *cobra.Command) {
	const usage = "a `target`: a built-in name, a profile or device report, FILE:NAME, or a folder; repeatable"
	cmd.Flags().StringArrayVar(&s.Demands.Profiles, "profile", nil, usage)
	_ = cmd.RegisterFlagCompletionFunc("profile", completeProfiles)
}

func completeProfiles(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	for _, t := range vulkan.BuiltIn() {
		names = append(names, t.Name)
	}
	return names, cobra.ShellCompDirectiveDefault
}

// addFlags adds the flags for targets, lists and the policy.
func (s *checkFlags) addFlags(cmd *cobra.Command) {
	s.addProfileFlag(cmd)
	s.addPolicyFlags(cmd)
	lists := &s.Demands.Capabilities
	cmd.Flags().StringSliceVar(&lists.Deny, "deny", nil, "`capabilities` that no shader may have")
	cmd.Flags().StringSliceVar(&lists.Allow, "allow", nil, "the only `capabilities` that shaders may have, with those that they imply")
}

func (s *checkFlags) addLintFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.lint, "lint", false, "look for hazards in the code too")
	cmd.Flags().BoolVar(&s.validate, "validate", false, "run spirv-val on each distinct module too")
}

func (s *checkFlags) addBaselineFlag(cmd *cobra.Command) {
	onceFlag(cmd, &s.Baseline, "baseline", "pass the findings that this `file` lists")
}

func (s *checkFlags) loadPolicy() (*policy.Policy, error) {
	_, err := os.Lstat(defaultPolicy)
	if s.noPolicy || s.policyPath == "" && errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return policy.Load(cmp.Or(s.policyPath, defaultPolicy))
}

// prepare reads the policy, targets and baseline.
func (s *checkFlags) prepare(a *app) (c *check.Check, err error) {
	if deny := s.Demands.Capabilities.Deny; deny != nil && len(deny) == 0 {
		return nil, errors.New("--deny names no capability")
	}
	if s.Policy, err = s.loadPolicy(); err != nil {
		return nil, err
	}
	if s.lint {
		s.Families |= finding.LintRules
	}
	if s.validate {
		s.Families |= finding.ValidationRules
	}
	if c, err = check.Prepare(s.Request); err != nil {
		return nil, err
	}
	for _, rule := range c.Replaced() {
		if c.Runs(rule.Family) {
			a.note("the policy's own rule " + rule.Name + " takes the place of the built-in one; rename it to have both")
		}
	}
	return c, nil
}

// run checks the shaders, and hands use the result while their database is open.
func (s *corpusFlags) run(ctx context.Context, a *app, c *check.Check, paths []string, use func(*verdict.Result) error) error {
	if len(paths) > 0 {
		s.reading.Use = c.Use(s.reading.Use.Purpose)
	}
	if err := s.open(ctx, a, paths); err != nil {
		return err
	}
	defer s.db.Close()
	if s.db.Fresh {
		if err := build.CheckPlan(c.Policy()); err != nil {
			return fmt.Errorf("%s is stale: %w, or pass --allow-stale", a.database, err)
		}
	}
	result, err := c.Run(ctx, s.db)
	if err != nil {
		return err
	}
	return use(result)
}
