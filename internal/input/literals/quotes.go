package literals

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// readString stops at the end of the line too, so that a misread quote cannot hide an array.
func (l *lexer) readString(quote byte) token {
	t := token{kind: quoted}
	l.text = l.text[:0]
	for {
		c, ok := l.byte()
		switch {
		case !ok || c == quote || endsLine(c):
			t.text = l.text
			return t
		case int64(len(l.text)) > l.longest:
			if c == '\\' {
				l.byte()
			}
		case c == '\\':
			t.binary = l.readEscape() || t.binary
		default:
			l.text = append(l.text, c)
		}
	}
}

// readCharacter gives a character as its number. A quote may start a lifetime in Rust instead.
func (l *lexer) readCharacter() token {
	l.text = l.text[:0]
	next := l.peek(2)
	switch {
	case l.take(`\`):
		l.readEscape()
	case len(next) == 2 && next[1] == '\'':
		l.text = append(l.text, next[0])
		l.discard(1)
	}
	if len(l.text) == 0 || !l.take("'") {
		return token{kind: symbol, symbol: '\''}
	}
	return token{kind: number, value: int64(l.text[0])}
}

// readEscape appends what follows a backslash to l.text, and reports whether it was a byte's number.
func (l *lexer) readEscape() (numeric bool) {
	const letters, meanings = "abefnrtv", "\a\b\x1b\f\n\r\t\v"
	if l.skipLineBreak() {
		for l.language == Rust && (l.take(" ") || l.take("\t") || l.skipLineBreak()) {
		}
		return false
	}
	first := l.peekByte()
	switch {
	case first >= '0' && first <= '7':
		most := 3
		if l.language == Rust { // it has only \0
			most = 1
		}
		l.text = append(l.text, byte(l.readDigits(8, most)))
		return true
	case l.take("x"):
		most := 2
		if l.language == C {
			most = 8
		}
		l.text = append(l.text, byte(l.readDigits(16, most)))
		return true
	case l.take("u"):
		l.text = utf8.AppendRune(l.text, rune(l.readDigits(16, 4)))
	case l.take("U"):
		l.text = utf8.AppendRune(l.text, rune(l.readDigits(16, 8)))
	default:
		if i := strings.IndexByte(letters, first); i >= 0 {
			first = meanings[i]
		}
		l.text = append(l.text, first)
		l.discard(1)
	}
	return false
}

func (l *lexer) readDigits(base, most int) uint32 {
	const digits = "0123456789abcdef"
	next := l.peek(most)
	size := 0
	for size < len(next) && next[size] >= '0' && strings.IndexByte(digits[:base], next[size]|0x20) >= 0 {
		size++
	}
	value, _ := strconv.ParseUint(string(next[:size]), base, 32) // no digits give 0
	l.discard(size)
	return uint32(value)
}
