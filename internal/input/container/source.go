package container

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"

	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/spvparse"
)

// sourceCode is program text with modules as arrays of words or bytes.
type sourceCode struct{}

func (sourceCode) name() string { return "source" }

var spelledMagic = regexp.MustCompile(`(?i)0x0?7230203|119734787|0x0?3, *0x0?2, *0x23, *0x0?7|\b3, *2, *35, *7\b`)

func (sourceCode) matches(e *entry) bool {
	if e.hasExtension(".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".c", ".cc", ".cpp", ".cxx", ".m", ".mm", ".rs", ".go", ".py") {
		return true
	}
	return isText(e) && (namedAsModule(e.name) || spelledMagic.Match(headText(e)))
}

func headText(e *entry) []byte {
	text, _ := io.ReadAll(textfile.NewReader(bytes.NewReader(e.head))) // the head may end inside a character
	return text
}

func isText(e *entry) bool { return len(e.head) > 0 && bytes.IndexByte(headText(e), 0) < 0 }

func (s sourceCode) read(f *finder, e *entry) error {
	lexer := lexer{in: bufio.NewReader(textfile.NewReader(e.reader())), python: e.hasExtension(".py")}
	var names namer
	var run numberRun
	unnamed := 0
	for f.halted() == nil {
		t := lexer.next()
		switch {
		case t.kind == number:
			run.add(t.value, f.ModuleSize)
			continue
		case run.count > 0 && (t.text == "," || t.kind == newline):
			continue
		}
		if data := run.module(); data != nil {
			name := names.name
			if name == "" {
				unnamed++
				name = fmt.Sprint("array", unnamed)
			}
			f.found(f.child(e, s, name), data, nil)
			names = namer{}
		}
		run = numberRun{}
		if names.see(t); t.kind == end {
			return lexer.err
		}
	}
	return f.halted()
}

// numberRun follows a list of numbers, and keeps them from the magic number on.
type numberRun struct {
	count    int
	lastFour uint32 // of numbers that could be bytes
	data     []byte
	words    bool
	leads    bool // the magic number opened the list
}

func (r *numberRun) add(value int64, limit int64) {
	r.count++
	switch {
	case int64(len(r.data)) > limit:
	case r.words:
		r.data = binary.LittleEndian.AppendUint32(r.data, uint32(value))
	case r.data != nil:
		r.data = append(r.data, byte(value))
	default:
		if r.lastFour = r.lastFour>>8 | uint32(value)<<24; value > math.MaxUint8 {
			r.lastFour = uint32(value)
		}
		if start := binary.LittleEndian.AppendUint32(nil, r.lastFour); spvparse.ByteOrder(start) != nil {
			r.data, r.words = start, value > math.MaxUint8
			r.leads = r.count == 1 || !r.words && r.count == len(start)
		}
	}
}

// module returns the run's module, whole or broken, or nil when its magic number is a stray one.
func (r *numberRun) module() []byte {
	if r.data == nil {
		return nil
	}
	const shortestModule = 40 // a header, a capability and a memory model
	data, err := spvparse.ReadEmbedded(bytes.NewReader(r.data))
	switch {
	case errors.Is(err, spvparse.ErrNotModule) && (!r.leads || len(r.data) < shortestModule):
		return nil
	case err == nil && len(bytes.Trim(r.data[len(data):], "\x00")) == 0: // some tools end the array with zeros
		return data
	}
	return r.data
}

// namer finds the name that a declaration gives to its array: the last word before the first
// "[", "=" or ":", which holds in C, C++, Rust, Go and Python.
type namer struct {
	name    string
	settled bool
	last    token
	inType  bool // between brackets, where Rust's [u32; 4] has a semicolon
	newLine bool // a word now would start another declaration
}

func (n *namer) see(t token) {
	switch {
	case t.kind == newline:
		n.newLine = n.newLine || !strings.Contains("={[(&", n.last.text)
		return
	case t.kind == identifier && (!n.settled || n.newLine):
		n.name, n.settled = t.text, false
	case t.text == "[" || t.text == "]" || t.text == "=" || t.text == ":":
		n.settled, n.inType = true, t.text == "["
	case t.text == ";" && !n.inType || t.text == "}":
		*n = namer{}
	}
	n.last, n.newLine = t, false
}
