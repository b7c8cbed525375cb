package container

import (
	"bufio"
	"errors"
	"io"
	"strconv"
	"strings"
)

type tokenKind int

const (
	end tokenKind = iota
	number
	identifier
	newline
	symbol
)

type token struct {
	kind  tokenKind
	text  string
	value int64
}

// lexer splits C, C++, Rust, Go or Python just finely enough to find lists of numbers and their names.
type lexer struct {
	in     *bufio.Reader
	python bool
	word   []byte
	err    error
}

func (l *lexer) byte() (byte, bool) {
	c, err := l.in.ReadByte()
	if err != nil && !errors.Is(err, io.EOF) {
		l.err = err
	}
	return c, err == nil
}

func (l *lexer) ahead(text string) bool {
	next, _ := l.in.Peek(len(text))
	return string(next) == text
}

func (l *lexer) skipWhile(keepGoing func(byte) bool) {
	for c, ok := l.byte(); ok; c, ok = l.byte() {
		if !keepGoing(c) {
			_ = l.in.UnreadByte() // cannot fail after a read
			return
		}
	}
}

func endsLine(c byte) bool { return c == '\n' || c == '\r' }

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80
}

func (l *lexer) next() token {
	for {
		c, ok := l.byte()
		switch {
		case !ok:
			return token{kind: end}
		case endsLine(c):
			return token{kind: newline}
		case c <= ' ' || c == '\\':
		case isWordByte(c) || c == '-':
			return l.readWord(c)
		case c == '#' && (l.python || !l.ahead("define")), c == '/' && !l.python && l.ahead("/"):
			l.skipWhile(func(c byte) bool { return !endsLine(c) })
		case c == '/' && !l.python && l.ahead("*"):
			l.skipComment()
		case c == '"' || c == '\'' && l.python:
			l.skipString(c)
		case c == ':' && l.ahead(":"):
			l.byte()
		default:
			return token{kind: symbol, text: string(c)}
		}
	}
}

func (l *lexer) skipComment() {
	l.byte()
	for c, ok := l.byte(); ok; c, ok = l.byte() {
		if c == '*' && l.ahead("/") {
			l.byte()
			return
		}
	}
}

// skipString stops at the end of the line too, so that a misread quote cannot hide an array.
func (l *lexer) skipString(quote byte) {
	for c, ok := l.byte(); ok && c != quote && !endsLine(c); c, ok = l.byte() {
		if c == '\\' {
			l.byte()
		}
	}
}

func (l *lexer) readWord(first byte) token {
	const longest = 256
	numeric := first >= '0' && first <= '9' || first == '-'
	l.word = append(l.word[:0], first)
	l.skipWhile(func(c byte) bool {
		if isWordByte(c) && len(l.word) < longest && (!numeric || c != '_') {
			l.word = append(l.word, c)
		}
		return isWordByte(c) || numeric && c == '\''
	})
	if !numeric {
		return token{kind: identifier, text: string(l.word)}
	}
	digits := string(l.word)
	if suffix := strings.IndexAny(digits, "uUlLi"); suffix >= 0 {
		digits = digits[:suffix]
	}
	value, err := strconv.ParseInt(digits, 0, 64)
	if err != nil {
		return token{kind: symbol, text: digits}
	}
	return token{kind: number, value: value}
}
