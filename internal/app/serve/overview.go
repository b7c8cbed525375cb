package serve

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/app/web"
	"github.com/spvdb/spvdb/internal/base/safetext"
)

type overview struct {
	web.Overview
	Biggest web.ProblemTable
}

func overviewPage(v *visit) (page overview, err error) {
	const fewProblems = 6
	if page.Stats, err = v.statistics(); err != nil {
		return page, err
	}
	if page.Findings = v.auditIfAny(); page.Findings != nil {
		v.checkFreshness()
		page.Biggest = page.Table("", false)
		page.Biggest.Rows = page.Biggest.Rows[:min(len(page.Biggest.Rows), fewProblems)]
	}
	return page, nil
}

// checkFreshness is for a page with a verdict, which must not look as if it were about files that it has not seen.
func (v *visit) checkFreshness() {
	if err := v.db.RequireFresh(v.ctx); err != nil && len(v.Notices) == 0 {
		v.notify(err.Error())
	}
}

type problems struct {
	*web.Findings
	By        string
	Causes    web.ProblemTable
	Lines     paged[web.Line]
	Pipelines paged[web.Pipeline]
}

func problemsPage(v *visit) (page problems, err error) {
	const pageSize = 50
	if page.Findings, err = v.audit(); err != nil {
		return page, err
	}
	switch page.By = cmp.Or(v.Param("by"), "cause"); page.By {
	case "cause":
		target, err := v.target(page.Findings)
		page.Causes = page.Table(target, v.Param("order") == "targets")
		return page, err
	case "target":
		v.checkFreshness()
	case "line":
		lines, err := v.lines.get(v.state, Home(v.Build), func() ([]web.Line, error) { return page.SourceLines(), nil })
		page.Lines = pageOf(v, lines, pageSize)
		return page, err
	case "hazard":
		page.Lines = pageOf(v, page.Hazards, pageSize)
	case "pipeline":
		page.Pipelines = pageOf(v, page.Findings.Pipelines, pageSize)
	default:
		return page, notFound("problems are listed by cause, target, line, hazard or pipeline")
	}
	return page, nil
}

// target returns the one that the request names, or "". One that is unknown would seem to have no problems.
func (v *visit) target(findings *web.Findings) (string, error) {
	name := v.Param("target")
	if name == "" {
		return "", nil
	}
	i := slices.IndexFunc(findings.Targets, func(t web.Target) bool { return safetext.Line(t.Name) == name })
	if i < 0 {
		return "", notFound("%s is not among the targets; start spvdb serve with it as a --profile", name)
	}
	return findings.Targets[i].Name, nil
}
