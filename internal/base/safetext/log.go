package safetext

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// commandMarks start a command of GitHub Actions, Azure Pipelines or TeamCity anywhere in a line,
// when "[" follows. GitHub's other commands start a line with "::", after any space.
var commandMarks = []string{"##", "##vso", "##teamcity"}

const longestMark = len("##teamcity")

// Log passes text on, with a backslash in whatever a CI service would obey as a command. Markdown
// and SPIR-V assembly read the same with it.
type Log struct {
	lock sync.Mutex
	out  io.Writer

	recent  []byte // the last bytes, for a mark that spans two writes
	midLine bool   // the line is past where "::" could start it
	leading []byte // what follows the line's leading space, while that may become "::" or more space
}

// NewLog returns a Log that writes to out at once.
func NewLog(out io.Writer) *Log { return &Log{out: out} }

func (l *Log) Write(text []byte) (int, error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	var escaped []byte
	copied := 0
	for i, b := range text {
		if b == '\n' || b == '\r' {
			l.midLine, l.leading = false, l.leading[:0]
			continue
		}
		startsLine := !l.midLine && l.completesColons(b)
		if startsLine || b == '[' && l.endsInMark(text[:i]) {
			escaped = append(append(escaped, text[copied:i]...), '\\')
			copied = i
		}
	}
	l.recent = append(l.recent[:0], lastBytes(append(l.recent, lastBytes(text)...))...)
	safe := text
	if escaped != nil {
		safe = append(escaped, text[copied:]...)
	}
	if _, err := l.out.Write(safe); err != nil {
		return 0, err
	}
	return len(text), nil
}

// completesColons takes the next byte of a line's start.
func (l *Log) completesColons(b byte) bool {
	l.leading = append(l.leading, b)
	if string(l.leading) == ":" || !utf8.FullRune(l.leading) {
		return false
	}
	r, _ := utf8.DecodeRune(l.leading)
	isColons := string(l.leading) == "::"
	l.midLine = !unicode.IsSpace(r) && !unicode.In(r, unicode.Cf, unicode.Cc) // .NET compares as if those were not there
	l.leading = l.leading[:0]
	return isColons
}

func (l *Log) endsInMark(before []byte) bool {
	if len(before) < longestMark {
		before = slices.Concat(l.recent, before)
	}
	return slices.ContainsFunc(commandMarks, func(mark string) bool { return bytes.HasSuffix(before, []byte(mark)) })
}

func lastBytes(text []byte) []byte { return text[max(0, len(text)-longestMark):] }

// LogText returns text as a [Log] writes it.
func LogText(text string) string {
	var safe strings.Builder
	_, _ = io.WriteString(NewLog(&safe), text) // a Builder takes everything
	return safe.String()
}

// LogJSON respells JSON, keeping its meaning, so that a [Log] has no backslash to add.
func LogJSON(encoded []byte) []byte {
	if !bytes.Contains(encoded, []byte("##")) {
		return encoded
	}
	for _, mark := range commandMarks {
		encoded = bytes.ReplaceAll(encoded, []byte(mark+"["), []byte(mark+`\u005b`))
	}
	return encoded
}
