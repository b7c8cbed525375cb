package compile

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/render"
)

// Message is a compiler's error or warning.
type Message struct {
	File     string // from the folder that the compiler ran in
	Line     int    // 0 if it names none
	Severity string // error or warning
	Text     string
}

// IsError tells an error from a warning.
func (m Message) IsError() bool { return m.Severity == "error" }

// String has the form that editors jump from.
func (m Message) String() string {
	if m.Line == 0 {
		return fmt.Sprintf("%s: %s: %s", m.File, m.Severity, m.Text)
	}
	return fmt.Sprintf("%s:%d: %s: %s", m.File, m.Line, m.Severity, m.Text)
}

var (
	messageForms = []lazyPattern{
		pattern.Lazy(`^(?P<severity>ERROR|WARNING): (?:(?P<file>.+?):(?P<line>\d+):)?(?P<text>.*)`),                   // glslang
		pattern.Lazy(`^(?P<file>.+?)\((?P<line>\d+)\): (?:fatal )?(?P<severity>error|warning)(?: \w+)?:(?P<text>.*)`), // slangc
		pattern.Lazy(`^(?P<file>.+?):(?P<line>\d+)(?::\d+)?: (?:fatal )?(?P<severity>error|warning):(?P<text>.*)`),    // glslc and DXC
		pattern.Lazy(`^(?:\S.*?: )??(?:fatal |internal )?(?P<severity>error|warning)(?: \d+|\[\w+\])?:(?P<text>.*)`),  // with no line
	}
	// aftermath only says that there were errors.
	aftermath = pattern.Lazy(`^(\d+ compilation errors\.|'' : compilation terminated$)`)
)

// parseMessages gives the source as the file of a message that names no line.
func parseMessages(output, source string) (messages []Message) {
	for line := range strings.Lines(output) {
		m, ok := parseMessage(strings.TrimSpace(line), source)
		if ok && !aftermath().MatchString(m.Text) && !slices.Contains(messages, m) {
			messages = append(messages, m)
		}
	}
	return messages
}

func parseMessage(line, source string) (Message, bool) {
	for _, form := range messageForms {
		match := form().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		part := func(name string) string {
			if i := form().SubexpIndex(name); i >= 0 {
				return strings.TrimSpace(match[i])
			}
			return ""
		}
		number, _ := strconv.Atoi(part("line"))
		file := path.Clean(filepath.ToSlash(cmp.Or(part("file"), source)))
		return Message{file, number, strings.ToLower(part("severity")), part("text")}, true
	}
	return Message{}, false
}

// unexplained is for a compiler that failed, and gave no error in a known form.
func unexplained(source, compiler, output string, failure error) Message {
	const longest = 400
	text := compiler + " wrote no module"
	if failure != nil {
		text = fmt.Sprintf("%s failed (%v)", compiler, failure)
	}
	said := render.Shorten(strings.Join(strings.Fields(output), " "), longest)
	return Message{File: source, Severity: "error", Text: render.Join(": ", text, said)}
}
