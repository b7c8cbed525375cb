package diff

import (
	"cmp"
	"context"

	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
)

// MetricSummary is how one metric moved over the entry points that both builds have, as Mesa's shader-db reports it.
type MetricSummary struct {
	Metric      string       `json:"metric"`
	GPU         string       `json:"gpu,omitempty"` // if several are compared
	EntryPoints int          `json:"entry_points"`  // that have figures to compare
	Unknown     int          `json:"unknown"`       // that have not, and are in no total
	Total       *Totals      `json:"total"`         // nil if the files that did not change were left out, of the counts above too
	Affected    Totals       `json:"affected"`      // over those that were helped or hurt
	Helped      int          `json:"helped"`
	Hurt        int          `json:"hurt"`
	MostHelped  *EntryGrowth `json:"most_helped"`
	MostHurt    *EntryGrowth `json:"most_hurt"`
}

// Totals are sums, which are unknown past 63 bits.
type Totals struct {
	Old maybe.Int `json:"old"`
	New maybe.Int `json:"new"`
}

func (t *Totals) add(before, after int64) {
	t.Old, t.New = maybe.Add(t.Old, maybe.Of(before)), maybe.Add(t.New, maybe.Of(after))
}

// EntryGrowth is one entry point's figures for one metric.
type EntryGrowth struct {
	Growth
	Entry string `json:"entry"`
	Stage string `json:"stage"`
}

// compare orders changes of one direction by proportion, and then by amount.
func (g Growth) compare(other Growth) int {
	ratio := func(g Growth) float64 { return float64(max(g.Old, g.New)) / float64(min(g.Old, g.New)) } // infinite from 0
	return cmp.Or(cmp.Compare(ratio(g), ratio(other)), cmp.Compare(g.distance(), other.distance()))
}

// mostDecodedForTotals is in instructions. It keeps a small change to a large corpus quick to compare.
const mostDecodedForTotals = 1_000_000

func isQuickToDecode(same []pair) bool {
	var size int64
	seen := map[int64]bool{}
	for _, p := range same {
		if f := p.files[newSide]; !seen[f.module] {
			seen[f.module] = true
			size += f.size
		}
	}
	return size <= mostDecodedForTotals
}

// summarize has to decode the files that stayed the same, as no database holds their costs. So it does nothing if no cost moved.
func (d *Diff) summarize(ctx context.Context, current *build, same []pair, needsTotals bool) error {
	if len(d.Costs) == 0 {
		return nil
	}
	hasTotals := needsTotals || isQuickToDecode(same)
	if !hasTotals {
		same = nil
	}
	unchanged, err := d.metrics.Read(ctx, current.Corpus, modulesOf(same, newSide))
	if err != nil {
		return err
	}
	none := Totals{maybe.Number(0), maybe.Number(0)}
	for _, m := range d.metrics {
		s := MetricSummary{Metric: m.Name, GPU: d.gpuOf(m), Affected: none}
		if hasTotals {
			s.Total = new(none)
		}
		d.Summary = append(d.Summary, s)
	}
	for i := range d.entries {
		d.count(&d.entries[i])
	}
	for _, p := range same {
		for _, e := range unchanged[p.files[newSide].module].Entries {
			d.count(&entryPair{values: [2][]metric.Value{e.Values, e.Values}})
		}
	}
	return nil
}

func (d *Diff) count(e *entryPair) {
	for i := range d.Summary {
		s := &d.Summary[i]
		before, after, areComparable := e.figures(i)
		if !areComparable {
			s.Unknown++
			continue
		}
		s.EntryPoints++
		if s.Total != nil {
			s.Total.add(before, after)
		}
		if before != after && !metric.IsReducedPrecision(s.Metric) {
			s.affect(&EntryGrowth{Growth{e.path, before, after}, e.name, e.stage})
		}
	}
}

func (s *MetricSummary) affect(g *EntryGrowth) {
	s.Affected.add(g.Old, g.New)
	count, most := &s.Helped, &s.MostHelped
	if g.New > g.Old {
		count, most = &s.Hurt, &s.MostHurt
	}
	*count++
	if *most == nil || g.compare((*most).Growth) > 0 {
		*most = g
	}
}
