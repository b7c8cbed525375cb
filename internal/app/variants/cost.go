package variants

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
)

// Cost is what one value of a define adds to a metric, over its lowest value, wherever the define matters.
type Cost struct {
	Value  maybe.Value[string] `json:"value"`
	Metric string              `json:"metric"`
	// Least and Most bound the change. A saving is negative.
	Least int64 `json:"least"`
	Most  int64 `json:"most"`
	// From and To are the figures where the change is largest.
	From int64 `json:"from"`
	To   int64 `json:"to"`
	// Pairs counts the entry points whose figure is known both with and without it.
	Pairs int `json:"pairs"`
}

// costsOf leaves out the metrics that the value never changes.
func costsOf(list []*comparison, lowest, value maybe.Value[string]) (costs []Cost) {
	var pairs [][2]figures
	for _, c := range list {
		without, with := c.byValue[lowest], c.byValue[value]
		if without != nil && with != nil {
			pairs = append(pairs, [2]figures{without[0].figures, with[0].figures})
		}
	}
	for index, m := range compared {
		cost := Cost{Value: value, Metric: m.Name}
		for _, pair := range pairs {
			for i, entry := range pair[0].Entries {
				if from, to := entry.Values[index], pair[1].Entries[i].Values[index]; from.Known && to.Known {
					cost.add(from.V, to.V)
				}
			}
		}
		costs = append(costs, cost)
	}
	return slices.DeleteFunc(costs, func(c Cost) bool { return c.Least == 0 && c.Most == 0 })
}

func (c *Cost) add(from, to int64) {
	change := to - from
	if c.Pairs == 0 {
		c.Least, c.Most = change, change
	}
	if max(change, -change) > max(c.To-c.From, c.From-c.To) {
		c.From, c.To = from, to
	}
	c.Least, c.Most = min(c.Least, change), max(c.Most, change)
	c.Pairs++
}
