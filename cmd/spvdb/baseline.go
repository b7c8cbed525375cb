package main

import (
	"cmp"
	"os"

	"github.com/spvdb/spvdb/internal/app/outfile"
	"github.com/spvdb/spvdb/internal/verdict"
)

var baselineKind = outfile.Kind{Name: "a baseline that this spvdb reads", Recognizes: func(path string) bool {
	_, err := verdict.LoadBaseline(path)
	return err == nil
}}

func (g *gate) baselineTarget() outfile.Target {
	return outfile.Target{Path: g.writeBaseline, Kind: baselineKind, Inputs: []string{cmp.Or(g.policyPath, defaultPolicy)}}
}

// baselineToRenew returns what the target holds now. A stream's paths are from the working directory.
func baselineToRenew(target outfile.Target) (b *verdict.Baseline, err error) {
	if err := target.Check(); err != nil {
		return nil, err
	}
	info, statErr := os.Stat(target.Path)
	switch {
	case target.IsStream():
		b = verdict.NewBaseline("-")
	case statErr != nil || info.Size() == 0:
		b = verdict.NewBaseline(target.Path)
	default:
		if b, err = verdict.LoadBaseline(target.Path); err != nil {
			return nil, err
		}
	}
	b.Renew()
	return b, nil
}

func saveBaseline(a *app, target outfile.Target, b *verdict.Baseline) error {
	text, err := b.Text()
	if err != nil {
		return err
	}
	if err := target.WriteBytes(text); err != nil {
		return err
	}
	if !target.IsStdout() {
		a.note("wrote the baseline " + target.Path)
	}
	return nil
}
