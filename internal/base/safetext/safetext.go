// Package safetext keeps text from shaders and file names from acting as anything but text.
package safetext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Valid spells each byte that is not UTF-8 as \xNN, so that different names stay different.
func Valid(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return escape(s, func(rune) bool { return false })
}

// Line makes s safe as part of one line on a terminal.
func Line(s string) string { return escape(s, controlsTerminal) }

// Block is [Line] for text that may have tabs and several lines.
func Block(s string) string {
	return escape(s, func(r rune) bool { return r != '\n' && r != '\t' && controlsTerminal(r) })
}

func controlsTerminal(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

func escape(s string, unsafe func(rune) bool) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unsafe(r):
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// Markdown makes s literal text within one line or table cell of Markdown.
func Markdown(s string) string { return markdownEscaper.Replace(Line(s)) }

var markdownEscaper = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "[", `\[`, "]", `\]`, "~", `\~`, "__", `\_\_`,
)
