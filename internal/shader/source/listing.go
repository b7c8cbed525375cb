package source

import (
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// line is one line of embedded source.
type line struct {
	text  string
	code  string // without comments
	place Place  // unknown when it may have several
}

func (l *line) isDirective() bool { return strings.HasPrefix(strings.TrimSpace(l.code), "#") }

// makesCode reports whether an instruction could come from the line.
func (l *line) makesCode() bool { return strings.TrimSpace(l.code) != "" && !l.isDirective() }

// listing is all embedded source, by the file names and line numbers that the compiler saw.
type listing struct {
	texts   [][]line
	byPlace map[Place]*line // nil for a place that different lines claim
	unsure  map[string]bool // files whose numbering could not be followed
}

func newListing(sources []reflect.Source) *listing {
	l := &listing{byPlace: map[Place]*line{}, unsure: map[string]bool{}}
	for _, s := range sources {
		if s.Text != "" {
			l.add(s.File, splitLines(s.Text))
		}
	}
	return l
}

func (l *listing) at(p Place) *line {
	p = Place{File: fileKey(p.File), Line: p.Line}
	if l.unsure[p.File] {
		return nil
	}
	return l.byPlace[p]
}

// fileKey hides that some compilers take the backslashes of a #line as escapes, and some do not.
func fileKey(name string) string { return strings.ReplaceAll(name, `\\`, `\`) }

func (l *listing) add(file string, lines []line) {
	l.texts = append(l.texts, lines)
	counter := newCounter(file)
	for i := range lines {
		current := &lines[i]
		for _, n := range counter.possible {
			l.claim(Place{File: fileKey(n.file), Line: i + n.offset}, current)
		}
		if len(counter.possible) == 1 {
			current.place = Place{File: counter.possible[0].file, Line: i + counter.possible[0].offset}
		}
		if current.isDirective() {
			counter.directive(i, current.code)
		}
	}
	if counter.lost {
		for _, name := range counter.files {
			l.unsure[fileKey(name)] = true
		}
	}
}

// claim gives a place to a line. A line that makes no code yields to one that does.
func (l *listing) claim(p Place, claimant *line) {
	holder, taken := l.byPlace[p]
	switch {
	case !taken, holder != nil && !holder.makesCode():
		l.byPlace[p] = claimant
	case holder != nil && claimant.makesCode() && holder.text != claimant.text:
		l.byPlace[p] = nil
	}
}

// preamble is what glslang puts before the text that it compiled, for SPIR-V 1.0.
var preamble = pattern.Lazy(`^(// OpModuleProcessed .*\n)+#line 1\n`)

func splitLines(text string) []line {
	text = text[len(preamble().FindString(text)):]
	text = strings.TrimPrefix(text, "\ufeff")
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	inComment := false
	for raw := range strings.Lines(text) {
		next := line{text: strings.TrimRight(raw, "\r\n")}
		next.code, inComment = withoutComments(next.text, inComment)
		lines = append(lines, next)
	}
	return lines
}

// withoutComments also reports whether a block comment is open at the end of the line.
func withoutComments(text string, inComment bool) (string, bool) {
	if !inComment && !strings.Contains(text, "/") {
		return text, false
	}
	var code strings.Builder
	inString := false
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		switch {
		case inComment && strings.HasPrefix(rest, "*/"):
			inComment = false
			code.WriteByte(' ')
			i++
		case inComment:
		case !inString && strings.HasPrefix(rest, "//"):
			return code.String(), false
		case !inString && strings.HasPrefix(rest, "/*"):
			inComment = true
			i++
		default:
			inString = inString != (text[i] == '"')
			code.WriteByte(text[i])
		}
	}
	return code.String(), inComment
}
