package measure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/gpu/driver"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// Listing is the machine code of one entry point, compiled alone.
type Listing struct {
	Entry, Stage string
	figures.Result
}

// Listings compiles each entry point of a module, and stores nothing.
func Listings(ctx context.Context, d *driver.Driver, u *analysis.Unit) (listings []Listing, err error) {
	m, err := u.Reflection()
	if err != nil {
		return nil, err
	}
	if len(m.EntryPoints) == 0 {
		return nil, errors.New("it has no entry point to compile")
	}
	compiler := d.Compiler()
	defer compiler.Close()
	for _, e := range m.EntryPoints {
		entry := entryPoint{id: int64(e.Index), name: e.Name}
		if e.Stage.Known {
			entry.bit = link.StageOf(e.Stage.V)
		}
		alone := loaded{&job{stages: []stage{entry.stage(figures.Key{})}}, []scan.Item[int64]{scan.Bytes[int64](0, u.Bytes)}}
		done, err := alone.compile(ctx, d, compiler, true)
		if err != nil {
			return nil, err
		}
		listing := Listing{e.Name, e.Stage.String(), done.results[0]}
		if listing.Reason == "" && listing.Code == "" {
			listing.Reason = "not supported: the driver shows no machine code"
		}
		listings = append(listings, listing)
	}
	return listings, nil
}

// Write prints the code, under comments that say what it is.
func (l Listing) Write(w io.Writer, d *driver.Driver) error {
	var statistics []string
	for _, s := range l.Statistics {
		statistics = append(statistics, s.Name+" "+s.Value)
	}
	title := fmt.Sprintf("%s (%s) on %s, %s", l.Entry, link.Stages(l.Stages), d.GPU, d.Version)
	code := safetext.Block(strings.TrimRight(l.Code, "\n"))
	_, err := fmt.Fprintf(w, "; %s\n; %s\n%s\n\n", safetext.Line(title), safetext.Line(strings.Join(statistics, ", ")), code)
	return err
}
