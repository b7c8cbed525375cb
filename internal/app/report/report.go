// Package report writes one self-contained HTML page about a corpus and its audit.
package report

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/app/web"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	ownStyle string
	//go:embed page.js
	script string
)

// Report is what a page is about. The findings must come from DB, whose snapshot the page shares.
type Report struct {
	DB corpus.Corpus
	*web.Findings
	Title   string // by default, the roots
	Date    time.Time
	Version string
}

// page is what the template shows. All of it can be read where scripts are not allowed.
type page struct {
	Report
	Stats         *stats.Stats
	Table         web.ProblemTable
	HazardFolds   []fold[web.Line]
	PipelineFolds []fold[web.Pipeline]
	GPUs          []gpuSection
	Style         template.CSS
	Policy        string
}

// fold is a part of a long list. All but the first start closed, which spares the browser their layout.
type fold[T any] struct {
	First, Last int // from 1
	Items       []T
}

func foldsOf[T any](items []T) (folds []fold[T]) {
	const least, mostFolds = 50, 100
	done := 0
	for part := range slices.Chunk(items, max(least, len(items)/mostFolds+1)) {
		folds = append(folds, fold[T]{done + 1, done + len(part), part})
		done += len(part)
	}
	return folds
}

const bufferBytes = 64 << 10

// Write writes the page.
func Write(ctx context.Context, w io.Writer, r Report) error {
	style := web.Style + ownStyle
	p := &page{
		Report:        r,
		Table:         r.Table("", false),
		HazardFolds:   foldsOf(r.Hazards),
		PipelineFolds: foldsOf(r.Pipelines),
		Style:         template.CSS(style),
		// The page may use its own script and style and nothing else, and may fetch nothing.
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", hashOf(style), hashOf(script)),
	}
	var overview errgroup.Group
	overview.Go(func() (err error) {
		if p.Stats, err = stats.Of(ctx, r.DB); err == nil {
			p.GPUs, err = gpuSections(r.DB)
		}
		return err
	})
	out := bufio.NewWriterSize(w, bufferBytes)
	data := newDataWriter(out, r.Findings)
	if err := overview.Wait(); err != nil {
		return err
	}
	const fewRoots = 3
	p.Title = cmp.Or(p.Title, "Shader report: "+render.Few(p.Stats.Roots, fewRoots))
	layout, err := web.Templates(fragments{}).New("page").Parse(pageText)
	if err != nil {
		return err
	}
	if err := layout.Execute(out, p); err != nil {
		return err
	}
	if err := data.write(ctx, r.DB); err != nil {
		return err
	}
	fmt.Fprintf(out, "<script type=\"module\">%s</script>\n</body>\n</html>\n", script)
	return out.Flush()
}

func hashOf(inline string) string {
	digest := sha256.Sum256([]byte(inline))
	return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}

// fragments are the addresses that page.js reads.
type fragments struct{}

func (fragments) View(name string, query url.Values) string {
	if name != "shaders" {
		query.Set("section", name)
	}
	return "#" + query.Encode()
}

func (fragments) Shader(file *provenance.File, _ maybe.Int) string {
	return "#" + url.Values{"shader": {web.NameOf(file)}}.Encode()
}
