package show

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// deviceNeed is a feature or limit that the code asks for, and that no declaration reveals.
type deviceNeed struct {
	Kind     string    `json:"kind"` // feature or limit
	Name     string    `json:"name"`
	Entry    string    `json:"entry_point,omitempty"`
	Value    maybe.Int `json:"value"`
	Reason   string    `json:"reason"`
	Position maybe.Int `json:"position"`
	VUID     string    `json:"vuid,omitempty"`
}

// deviceNeeds leaves out the limits that every device meets.
func deviceNeeds(m *analysis.Unit) ([]deviceNeed, error) {
	all, err := m.Needs()
	list := []deviceNeed{}
	for _, n := range all {
		d := deviceNeed{Entry: n.Entry, Position: n.Position}
		switch f, l := n.Feature(), n.Limit(); {
		case f != nil:
			d.Kind, d.Name, d.Reason, d.VUID = "feature", f.Key.String(), f.When, f.VUID
		case l != nil && !n.FitsFloor(0):
			d.Kind, d.Name, d.Value, d.VUID = "limit", l.Key.String(), maybe.Of(n.Worst()), l.VUID
			d.Reason = fmt.Sprintf("%s: %d", l.Measures, n.Worst())
		default:
			continue
		}
		if n.Reason != "" {
			d.Reason += " (" + n.Reason + ")"
		}
		list = append(list, d)
	}
	return list, err
}

func (p *page) deviceNeeds(list []deviceNeed) {
	if len(list) == 0 {
		return
	}
	p.line("")
	p.line("Needed by the code")
	var shown []string
	for _, d := range list {
		if text := d.Name + d.Reason; !slices.Contains(shown, text) {
			shown = append(shown, text)
			p.line("  "+d.Name, d.Reason)
		}
	}
}
