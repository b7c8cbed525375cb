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
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/source"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Hazard is one finding of a rule, for one entry point. Its strings hold text from the shader, unescaped.
type Hazard struct {
	Rule     *Rule
	Severity finding.Severity    // the rule's, or Warning where this finding is less sure
	Entry    *reflect.EntryPoint // nil in a function that is only exported
	Site
	Subject string // what it is about, such as a variable's name; may be empty
	Message string // what is wrong
	Cause   *Cause // nil when the site says it all
	Advice  string // what to do
	// Identity tells this hazard from the module's others. It outlives recompiling, and edits to other lines.
	Identity string
}

// Cause is the instruction that makes a hazard one.
type Cause struct {
	Site
	Message string
}

// Site is an instruction, and where it came from.
type Site struct {
	Position int
	Opcode   spv.Opcode
	Function string // the name in the source; "" outside functions, and an id such as %12 for a function with none
	Place    source.Place
	Text     maybe.Value[string] // the line at Place
}

func (h *Hazard) entryIndex() int {
	if h.Entry == nil {
		return -1
	}
	return h.Entry.Index
}

// settle orders hazards, drops those that say the same of one line, and gives the rest their identities.
func (p *pass) settle(hazards []Hazard) []Hazard {
	slices.SortStableFunc(hazards, func(a, b Hazard) int {
		return cmp.Or(cmp.Compare(a.entryIndex(), b.entryIndex()), cmp.Compare(a.Position, b.Position))
	})
	type statement struct {
		traits   string
		place    source.Place
		position int
	}
	seen := map[statement]int{}
	alike := map[string]int{}
	kept := hazards[:0]
	for _, h := range hazards {
		// Inlining and unrolling make many instructions of one line.
		key := statement{traits: p.traits(&h), place: h.Place.WholeLine()}
		if !h.Place.Known() {
			key.position = h.Position
		}
		if first, repeated := seen[key]; repeated {
			if h.Severity == finding.Error && kept[first].Severity != finding.Error {
				h.Identity = kept[first].Identity
				kept[first] = h
			}
			continue
		}
		seen[key] = len(kept)
		alike[key.traits]++
		sum := sha256.Sum256([]byte(key.traits + "\x00" + strconv.Itoa(alike[key.traits])))
		h.Identity = hex.EncodeToString(sum[:8])
		kept = append(kept, h)
	}
	return kept
}

// traits is what an edit elsewhere leaves alone. Hazards that share them are told apart by their order.
func (p *pass) traits(h *Hazard) string {
	entry := ""
	if h.Entry != nil {
		entry = h.Entry.Stage.String() + " " + h.Entry.Name
	}
	code := strings.Join(strings.Fields(p.places.Code(h.Place).V), "")
	return strings.Join([]string{h.Rule.Name, entry, unlessID(h.Function), unlessID(h.Subject), code}, "\x00")
}

// unlessID drops a name that was made from an id.
func unlessID(name string) string {
	if strings.Contains(name, "%") {
		return ""
	}
	return name
}
