package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// findingsOptions is what gives query and shell the relation findings.
type findingsOptions struct {
	checkFlags
	corpus corpusFlags
}

func (o *findingsOptions) addFlags(cmd *cobra.Command) {
	o.addProfileFlag(cmd)
	o.addPolicyFlags(cmd)
	o.addLintFlag(cmd)
	o.corpus.addStoredFlags(cmd)
	cmd.Long += "\nWith --profile, --policy, --lint or --validate, the relation findings holds what spvdb audit finds with those flags."
}

// declareStages gives a connection the policy's pipelines. A question is still answered if that fails.
func (o *findingsOptions) declareStages(a *app, db corpus.Corpus) {
	policy, err := o.loadPolicy()
	if err == nil {
		err = check.DeclareStages(db, policy)
	}
	if err != nil {
		a.warn("stages are not paired by the policy: " + err.Error())
	}
}

// audit checks the database, if the flags ask for that, and returns what supplies the findings to a
// connection. It has one of its own, as the user's must not be left in its snapshot.
func (o *findingsOptions) audit(ctx context.Context, a *app) (supply func(corpus.Corpus) error, err error) {
	if o.Demands.Profiles == nil && o.policyPath == "" && !o.lint && !o.validate {
		return func(corpus.Corpus) error { return nil }, nil
	}
	o.Families = finding.AuditRules
	c, err := o.prepare(a)
	if err != nil {
		return nil, err
	}
	err = o.corpus.run(ctx, a, c, nil, func(result *verdict.Result) error {
		findings, err := check.FindingsOf(o.corpus.db, result)
		supply = findings.Supply
		return err
	})
	return supply, err
}
