package check

import (
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/verdict"
)

// LintFile finds the hazards of one file of a corpus, under the policy and baseline.
func (c *Check) LintFile(db corpus.Corpus, file provenance.File, moduleID int64, u *analysis.Unit) (*verdict.Result, error) {
	run, err := c.start(db)
	if err != nil {
		return nil, err
	}
	found, subject := c.inspector.inspect(u), run.Module(file, moduleID)
	if found.failure != nil {
		subject.Unreadable("cannot be fully checked: " + found.failure.Error())
	}
	subject.Hazards(found.hazards)
	result := run.Finish()
	// The policy is written for all files, so what it finds unused here says nothing.
	result.Findings = slices.DeleteFunc(result.Findings, func(f verdict.Finding) bool { return *f.File != file })
	return result, nil
}
