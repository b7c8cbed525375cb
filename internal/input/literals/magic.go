package literals

import (
	"bytes"

	"github.com/spvdb/spvdb/internal/base/pattern"
)

// How text may spell SPIR-V's magic number.
const (
	hexMagic    = "03022307"
	base64Magic = "AwIjB"
)

var (
	spelledWhole = [][]byte{
		[]byte("7230203"), []byte("119734787"), []byte(`\x03\x02`), []byte(`\003\002`), []byte(`\3\2`),
		[]byte(`"` + hexMagic), []byte(`"` + base64Magic),
	}
	thirdBytes   = [][]byte{[]byte("x23"), []byte("X23"), []byte("35")}
	spelledBytes = pattern.Lazy(`(?i)(x0?3|\b3)[^,]*,[^,]*(x0?2|\b2)[^,]*,[^,]*(x23|\b35)[^,]*,[^,]*(x0?7|\b7)`)
)

// SpellsMagic reports whether text of an unknown language seems to hold the start of a module.
// It is asked of every text file, so the pattern is tried only near its rarest part.
func SpellsMagic(text []byte) bool {
	for _, spelling := range spelledWhole {
		if bytes.Contains(text, spelling) {
			return true
		}
	}
	const reach = 64
	for _, third := range thirdBytes {
		for at := 0; ; at++ {
			next := bytes.Index(text[at:], third)
			if next < 0 {
				break
			}
			at += next
			near := text[max(0, at-reach):min(len(text), at+reach)]
			whole := !isDigitAt(text, at+len(third)) && (!isDigit(third[0]) || !isDigitAt(text, at-1))
			if whole && spelledBytes().Match(near) {
				return true
			}
		}
	}
	return false
}

func isDigitAt(text []byte, at int) bool { return at >= 0 && at < len(text) && isDigit(text[at]) }
