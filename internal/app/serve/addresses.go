package serve

import (
	"html/template"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Every page lies directly under / or /build=LABEL/, so a relative link stays within the selected build.
const buildPrefix = "build="

// Home returns the path of a build's overview.
func Home(build store.Selection) string {
	if !build.Known {
		return "/"
	}
	return homeOf(build.V)
}

func homeOf(label string) string { return "/" + buildPrefix + url.PathEscape(label) + "/" }

type addresses struct{}

func (addresses) View(name string, query url.Values) string {
	if len(query) == 0 {
		return name
	}
	return name + "?" + query.Encode()
}

func (a addresses) Shader(file *provenance.File, position maybe.Int) string {
	query := url.Values{"root": {file.Root}, "path": {file.Path}}
	if file.Label != "" {
		query.Set("label", file.Label)
	}
	if !position.Known {
		return a.View("shader", query)
	}
	query.Set("at", strconv.FormatInt(position.V, 10))
	return a.View("shader", query) + anchorOf(int(position.V))
}

func anchorOf(position int) string { return "#i" + strconv.Itoa(position) }

// With returns the visit's own address with other values for some keys. An empty one takes its key away.
func (v *visit) With(pairs ...string) string {
	query := maps.Clone(v.query)
	maps.DeleteFunc(query, func(_ string, values []string) bool { return slices.Equal(values, []string{""}) })
	for pair := range slices.Chunk(pairs, 2) {
		if query.Set(pair[0], pair[1]); pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return "?" + query.Encode()
}

// Param returns a parameter of the request.
func (v *visit) Param(name string) string { return v.query.Get(name) }

// buildChoice is an entry of the menu of builds.
type buildChoice struct {
	Name, Address string
	IsCurrent     bool
}

// BuildChoices returns the same view of all builds, and of the newest few. There are none if there is only one.
func (v *visit) BuildChoices() []buildChoice {
	const most = 20
	if len(v.Builds) < 2 {
		return nil
	}
	view := v.Page + v.With("label", "", "root", "", "page", "", "at", "", "fix", "")
	if v.Page == "overview" || v.Page == "" {
		view = ""
	}
	choices := []buildChoice{{"All builds", "/" + view, !v.Build.Known}}
	for _, b := range slices.Backward(v.Builds[max(0, len(v.Builds)-most):]) {
		choices = append(choices, buildChoice{buildName(b.Label), homeOf(b.Label) + view, v.Build == maybe.Of(b.Label)})
	}
	return choices
}

func buildName(label string) string {
	if label == "" {
		return "(no label)"
	}
	return safetext.Line(label)
}

// pager is one page of a long list.
type pager struct {
	First, Last, Total int // the first two count from 1
	Previous, Next     string
}

// pageOffset is where the page that was asked for starts.
func (v *visit) pageOffset(size int) int {
	const lastPage = 1 << 20
	return int(min(max(v.number("page").V, 1), lastPage)-1) * size
}

// pagerAt moves an offset that is past the end to the last page.
func (v *visit) pagerAt(offset, size, total int) pager {
	offset = min(offset, max(total-1, 0)/size*size)
	p := pager{First: offset + 1, Last: min(offset+size, total), Total: total}
	to := func(page int) string { return v.With("page", strconv.Itoa(page), "at", "") }
	if offset > 0 {
		p.Previous = to(offset / size)
	}
	if p.Last < total {
		p.Next = to(offset/size + 2)
	}
	return p
}

// paged is the items of one page.
type paged[T any] struct {
	Items []T
	Pager pager
}

func pageOf[T any](v *visit, items []T, size int) paged[T] {
	p := v.pagerAt(v.pageOffset(size), size, len(items))
	return paged[T]{items[p.First-1 : p.Last], p}
}

var templateFuncs = template.FuncMap{
	"home":      Home,
	"homeOf":    homeOf,
	"buildName": buildName,
	"figure":    figureOf,
	"change":    changeOf,
	"comparing": comparing,
}

func figureOf(figure maybe.Int) string {
	if !figure.Known {
		return "unknown"
	}
	return humanize.Comma(figure.V)
}
