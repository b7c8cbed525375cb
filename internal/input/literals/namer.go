package literals

import (
	"bytes"
	"strings"
)

// namer finds the name that a declaration gives to its data: the last word before the first
// "[", "=" or ":", which holds in C, C++, Rust, Go and Python.
type namer struct {
	current []byte
	settled bool
	last    byte // the last token's symbol
	inType  bool // between brackets, where Rust's [u32; 4] has a semicolon
	newLine bool // a word now would start another declaration

	// The words inside a list rename nothing, so each open bracket keeps the name from before it.
	depth    int
	atOpener [16][]byte // by depth, wrapping round
}

func (n *namer) see(t token) {
	switch {
	case t.kind == number:
		return
	case t.kind == newline:
		n.newLine = n.newLine || n.last == 0 || strings.IndexByte("={[(&", n.last) < 0
		return
	case t.kind == word && (!n.settled || n.newLine):
		n.current, n.settled = append(n.current[:0], t.text...), false
	case t.kind == define:
		n.reset()
		n.depth = 0
	case t.symbol == '[' || t.symbol == ']' || t.symbol == '=' || t.symbol == ':':
		n.settled, n.inType = true, t.symbol == '['
	case t.symbol == ';' && !n.inType:
		n.reset()
		n.depth = 0
	case t.symbol == '}':
		n.reset()
	}
	switch t.symbol {
	case '(', '[', '{':
		n.depth++
		*n.opener() = append((*n.opener())[:0], n.current...)
	case ')', ']', '}':
		n.depth = max(0, n.depth-1)
	}
	n.last, n.newLine = t.symbol, false
}

func (n *namer) opener() *[]byte { return &n.atOpener[n.depth%len(n.atOpener)] }

func (n *namer) reset() { n.current, n.settled, n.inType = n.current[:0], false, false }

// ofList returns the name for a list whose commas are at the present depth.
func (n *namer) ofList() []byte {
	if n.depth == 0 {
		return n.current
	}
	return *n.opener()
}

// used leaves the next list of the same declaration without a name.
func (n *namer) used(name []byte) {
	if bytes.Equal(name, n.current) {
		n.reset()
	}
}
