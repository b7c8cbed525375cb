package serve

import (
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/app/listing"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/app/web"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/verdict"
)

const listPageSize = 100

type list struct {
	*web.Findings // may be nil
	Choices       []choice
	Orders        []string
	Metric        string
	Rows          []listRow
	Pager         pager
	Mistake       string // in a filter
}

// choice is a filter that is picked from a menu.
type choice struct {
	Key, Title, Chosen string
	Values             []string
}

type listRow struct {
	listing.Row
	Problems []*web.Problem // the first few
	More     int
	Findings int // that the baseline does not accept
}

func listPage(v *visit) (page list, err error) {
	overview, err := v.statistics()
	if err != nil {
		return page, err
	}
	page = list{Findings: v.auditIfAny(), Orders: slices.Concat([]string{"path"}, listing.StoredOrders, metric.Names())}
	page.Choices = v.choices(overview, page.Findings)
	request, isNarrowed := v.listingRequest(overview)
	if request.Only, err = v.filesWithFindings(); err != nil {
		return page, err
	}
	var found listing.Page
	switch {
	case request.Only != nil && !isNarrowed && request.Sort == "":
		found, page.Pager, err = v.readPageOfFiles(sortedFiles(request.Only))
	case request.Only != nil || slices.Contains(metric.Names(), request.Sort):
		found, page.Pager, err = v.readWholeList(request, isNarrowed)
	default:
		found, page.Pager, err = v.readPage(request)
	}
	if err != nil {
		page.Mistake = err.Error()
		return page, nil //nolint:nilerr // it is shown beside the filters
	}
	page.Metric = found.Metric
	for _, row := range found.Rows {
		page.Rows = append(page.Rows, v.rowOf(row, page.Findings))
	}
	return page, nil
}

func (v *visit) choices(overview *stats.Stats, findings *web.Findings) (choices []choice) {
	add := func(key, title string, values []string) {
		// A link made for another build may ask for what this one lacks. The filter must still show.
		if chosen := v.Param(key); chosen != "" && !slices.Contains(values, chosen) {
			values = append(values, chosen)
		}
		if values != nil {
			choices = append(choices, choice{key, title, v.Param(key), values})
		}
	}
	for _, chart := range overview.Charts {
		add(chart.Key, chart.Title, namesOf(chart.Bars, func(b stats.Bar) string { return b.Name }))
	}
	if findings != nil {
		add("target", "Failing on", namesOf(findings.Targets, func(t web.Target) string { return t.Name }))
		add("problem", "Problem", namesOf(findings.Problems, func(p *web.Problem) string { return p.Name }))
		add("fix", "Step of the plan", nil)
	}
	return choices
}

func namesOf[T any](items []T, name func(T) string) (names []string) {
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}

// listingRequest also reports whether it has any filter.
func (v *visit) listingRequest(overview *stats.Stats) (request listing.Request, isNarrowed bool) {
	given := func(key string) []string {
		values := slices.DeleteFunc(slices.Clone(v.query[key]), func(value string) bool { return value == "" })
		isNarrowed = isNarrowed || len(values) > 0
		return values
	}
	request.Filter = listing.Filter{Patterns: given("q"), Bindings: given("binding"), Defines: given("define"), Bars: map[string]string{}}
	for _, chart := range overview.Charts {
		if values := given(chart.Key); len(values) > 0 {
			request.Bars[chart.Key] = values[0]
		}
	}
	request.Sort = v.Param("sort")
	return request, isNarrowed
}

func (v *visit) readPage(request listing.Request) (listing.Page, pager, error) {
	request.Offset, request.Limit = v.pageOffset(listPageSize), listPageSize
	found, err := request.Read(v.ctx, v.db)
	p := v.pagerAt(request.Offset, listPageSize, found.Total)
	if err == nil && p.First-1 != request.Offset {
		request.Offset = p.First - 1
		found, err = request.Read(v.ctx, v.db)
	}
	return found, p, err
}

func sortedFiles(files map[provenance.File]bool) []provenance.File {
	return slices.SortedFunc(maps.Keys(files), func(a, b provenance.File) int { return a.Compare(&b) })
}

// withOthers adds those of the files that the rows lack: the policy and the archives of pipelines have findings and no module.
func withOthers(rows []listing.Row, files map[provenance.File]bool) []listing.Row {
	others := maps.Clone(files)
	for _, row := range rows {
		delete(others, row.File)
	}
	for _, file := range sortedFiles(others) {
		rows = append(rows, listing.Row{File: file})
	}
	return rows
}

// readPageOfFiles asks the database about one page's files alone.
func (v *visit) readPageOfFiles(files []provenance.File) (listing.Page, pager, error) {
	shown, only := pageOf(v, files, listPageSize), map[provenance.File]bool{}
	for _, file := range shown.Items {
		only[file] = true
	}
	found, err := listing.Request{Filter: listing.Filter{Only: only}}.Read(v.ctx, v.db)
	found.Rows = withOthers(found.Rows, only)
	slices.SortFunc(found.Rows, func(a, b listing.Row) int { return a.Compare(&b.File) })
	return found, shown.Pager, err
}

// readWholeList is for a list of which one page costs as much as all, so it keeps them for the next.
func (v *visit) readWholeList(request listing.Request, isNarrowed bool) (listing.Page, pager, error) {
	found, err := v.lists.get(v.state, Home(v.Build)+v.With("page", ""), func() (listing.Page, error) {
		found, err := request.Read(v.Server.ctx, v.db)
		if !isNarrowed {
			found.Rows = withOthers(found.Rows, request.Only)
		}
		return found, err
	})
	shown := pageOf(v, found.Rows, listPageSize)
	found.Rows = shown.Items
	return found, shown.Pager, err
}

// filesWithFindings returns the files that the filters on findings leave, or nil if there is no such filter.
// A target alone selects what fails it. With a problem, it selects where that holds.
func (v *visit) filesWithFindings() (map[provenance.File]bool, error) {
	if v.Param("problem")+v.Param("target")+v.Param("fix") == "" {
		return nil, nil
	}
	findings, err := v.audit()
	if err != nil {
		return nil, err
	}
	target, err := v.target(findings)
	if err != nil {
		return nil, err
	}
	var inStep map[string]bool
	if v.Param("fix") != "" {
		step := v.number("fix").V
		if step < 1 || step > int64(len(findings.Coverage.Fixes)) {
			return nil, notFound("the plan has no step %s", v.Param("fix"))
		}
		inStep = map[string]bool{}
		for _, name := range findings.Coverage.Fixes[step-1].Files {
			inStep[name] = true
		}
	}
	files := map[provenance.File]bool{}
	for _, p := range findings.Problems {
		if !v.isAbout(p) {
			continue
		}
		for _, f := range p.Findings {
			if holdsOn(f, target) && (inStep == nil || inStep[f.String()]) {
				files[*f.File] = true
			}
		}
	}
	return files, nil
}

func holdsOn(f verdict.Finding, target string) bool {
	return target == "" || f.Profile == "" || f.Profile == target
}

func (v *visit) isAbout(p *web.Problem) bool {
	if name := v.Param("problem"); name != "" {
		return p.Name == name
	}
	return v.Param("target") == "" || p.Fails()
}

func (v *visit) rowOf(file listing.Row, findings *web.Findings) listRow {
	const fewProblems = 3
	row := listRow{Row: file}
	if findings == nil {
		return row
	}
	for _, p := range findings.Problems {
		own := p.In(&file.File)
		if !p.Accepted {
			row.Findings += len(own)
		}
		switch {
		case !v.isAbout(p) || !slices.ContainsFunc(own, func(f verdict.Finding) bool { return holdsOn(f, v.Param("target")) }):
		case len(row.Problems) < fewProblems:
			row.Problems = append(row.Problems, p)
		default:
			row.More++
		}
	}
	return row
}

// Key is for templates, which cannot take the address of a copy.
func (r listRow) Key() *provenance.File { return &r.File }
