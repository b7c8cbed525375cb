package lint

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/source"
)

// Hazard is one finding of a rule, for one entry point. Its strings hold text from the shader,
// unescaped. It keeps nothing else of its module alive.
type Hazard struct {
	Rule     *Rule
	Severity finding.Severity // the rule's, or Warning where this finding is less sure
	Subject  string           // what it is about, such as a variable's name; may be empty
	Message  string           // what is wrong
	finding.Site
	// These two, and the site's Entry, are unset in a function that is only exported.
	EntryIndex maybe.Int
	Stage      string
}

// IsCoveredBy reports whether another hazard of the module is the same fault, and no less severe.
func (h Hazard) IsCoveredBy(other Hazard) bool {
	isSame := h.Rule == other.Rule && h.EntryIndex == other.EntryIndex && (h.Position == other.Position || h.Identity == other.Identity)
	return isSame && (h.Severity == other.Severity || other.Severity == finding.Error)
}

// reported is a hazard that has no identity yet.
type reported struct {
	Hazard
	line         source.Place
	identifiedBy string
}

func (h *reported) entryOrder() int64 {
	if !h.EntryIndex.Known {
		return -1
	}
	return h.EntryIndex.V
}

// settle orders hazards, drops those that say the same of one line, and gives the rest their identities.
func (p *pass) settle(hazards []reported) (kept []Hazard) {
	slices.SortStableFunc(hazards, func(a, b reported) int {
		return cmp.Or(cmp.Compare(a.entryOrder(), b.entryOrder()), cmp.Compare(a.Position.V, b.Position.V))
	})
	type statement struct {
		traits   string
		place    source.Place
		position int64
	}
	seen := map[statement]int{}
	alike := map[string]int{}
	for _, h := range hazards {
		// Inlining and unrolling make many instructions of one line.
		key := statement{traits: p.traits(&h), place: h.line.WholeLine()}
		if !h.line.Known() {
			key.position = h.Position.V
		}
		if first, repeated := seen[key]; repeated {
			if h.Severity == finding.Error && kept[first].Severity != finding.Error {
				h.Identity = kept[first].Identity
				kept[first] = h.Hazard
			}
			continue
		}
		seen[key] = len(kept)
		alike[key.traits]++
		sum := sha256.Sum256([]byte(key.traits + "\x00" + strconv.Itoa(alike[key.traits])))
		h.Identity = hex.EncodeToString(sum[:8])
		kept = append(kept, h.Hazard)
	}
	return kept
}

// traits is what an edit elsewhere leaves alone. Hazards that share them are told apart by their order.
func (p *pass) traits(h *reported) string {
	entry := ""
	if h.EntryIndex.Known {
		entry = h.Stage + " " + h.Entry
	}
	code := strings.Join(strings.Fields(p.places.Code(h.line).V), "")
	return strings.Join([]string{h.Rule.Name, entry, unlessID(h.Function), unlessID(h.identifiedBy), code}, "\x00")
}

// unlessID drops a name that was made from an id.
func unlessID(name string) string {
	if strings.Contains(name, "%") {
		return ""
	}
	return name
}
