package literals

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
)

type tokenKind uint8

const (
	end tokenKind = iota
	number
	word
	quoted
	newline
	define // the directive
	symbol
)

type token struct {
	kind   tokenKind
	symbol byte
	binary bool   // of a string with a numeric escape
	text   []byte // of a word or string; lasts until the next token
	value  int64
}

// lexer splits C, C++, Rust, Go or Python just finely enough to find literals and their names.
type lexer struct {
	in       *bufio.Reader
	language Language
	longest  int64 // of a string
	text     []byte
	inDefine bool
	err      error
}

func newLexer(text io.Reader, language Language, longest int64) *lexer {
	return &lexer{in: bufio.NewReader(text), language: language, longest: longest}
}

func (l *lexer) byte() (byte, bool) {
	c, err := l.in.ReadByte()
	if err != nil && !errors.Is(err, io.EOF) {
		l.err = err
	}
	return c, err == nil
}

// peek returns up to size bytes.
func (l *lexer) peek(size int) []byte {
	next, err := l.in.Peek(size)
	if err != nil && !errors.Is(err, io.EOF) {
		l.err = err
	}
	return next
}

// peekByte returns 0 at the end.
func (l *lexer) peekByte() byte {
	if next := l.peek(1); len(next) > 0 {
		return next[0]
	}
	return 0
}

func (l *lexer) discard(size int) { _, _ = l.in.Discard(size) } // of what has been peeked at

func (l *lexer) take(text string) bool {
	found := string(l.peek(len(text))) == text
	if found {
		l.discard(len(text))
	}
	return found
}

// buffered returns what can be had without another read, and nothing only at the end.
func (l *lexer) buffered() []byte { return l.peek(max(1, l.in.Buffered())) }

// skipTo stops before the first of some bytes.
func (l *lexer) skipTo(stops string) {
	for next := l.buffered(); len(next) > 0; next = l.buffered() {
		if at := bytes.IndexAny(next, stops); at >= 0 {
			l.discard(at)
			return
		}
		l.discard(len(next))
	}
}

func endsLine(c byte) bool { return c == '\n' || c == '\r' }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80 }

func (l *lexer) next() token {
	python := l.language == Python
	for {
		c, ok := l.byte()
		switch {
		case !ok:
			return token{kind: end}
		case endsLine(c):
			l.inDefine = false
			return token{kind: newline}
		case c <= ' ':
		case isLetter(c):
			if t, isPrefix := l.readWord(c); !isPrefix {
				return t
			}
		case isDigit(c) || c == '-' && isDigit(l.peekByte()):
			return l.readNumber(c)
		case c == '\\':
			l.skipLineBreak()
		case c == '#' && !python && l.takeDefine():
			return token{kind: define}
		case c == '#':
			l.skipAfterHash()
		case c == '/' && !python && l.take("/"):
			l.skipTo("\r\n")
		case c == '/' && !python && l.take("*"):
			l.skipComment()
		case c == '[' && l.language != Rust && !python && l.skipAttribute():
		case c == '"' || c == '\'' && python:
			return l.readString(c)
		case c == '\'':
			return l.readCharacter()
		case c == ':' && l.take(":"):
		default:
			return token{kind: symbol, symbol: c}
		}
	}
}

func (l *lexer) skipLineBreak() bool { return l.take("\r\n") || l.take("\n") || l.take("\r") }

func (l *lexer) skipComment() {
	for ok := true; ok && !l.take("*/"); {
		_, ok = l.byte()
		l.skipTo("*")
	}
}

func (l *lexer) takeDefine() bool {
	for l.take(" ") || l.take("\t") {
	}
	found := l.take("define")
	l.inDefine = l.inDefine || found
	return found
}

// skipAfterHash passes over a directive or comment, but not over code that shares its line.
func (l *lexer) skipAfterHash() {
	switch {
	case l.language == Rust:
		if l.take("[") || l.take("![") {
			l.skipBrackets()
		}
	case !l.inDefine:
		l.skipTo("\r\n")
	}
}

// skipAttribute passes over the rest of C++'s [[name]].
func (l *lexer) skipAttribute() bool {
	next := l.peek(2)
	if len(next) < 2 || next[0] != '[' || !isLetter(next[1]) {
		return false
	}
	l.skipBrackets()
	return true
}

// skipBrackets closes an open square bracket, or stops at the end of the line.
func (l *lexer) skipBrackets() {
	for depth := 1; depth > 0; {
		l.skipTo("[]\r\n")
		switch {
		case l.take("["):
			depth++
		case l.take("]"):
			depth--
		default:
			return
		}
	}
}

// readRest gathers a word or number in l.text.
func (l *lexer) readRest(first byte, numeric bool) {
	const longest = 256
	l.text = append(l.text[:0], first)
	for next := l.buffered(); len(next) > 0; next = l.buffered() {
		size := 0
		for size < len(next) && (isLetter(next[size]) || isDigit(next[size]) || numeric && next[size] == '\'') {
			size++
		}
		l.text = append(l.text, next[:min(size, longest-len(l.text))]...)
		l.discard(size)
		if size < len(next) {
			return
		}
	}
}

// readWord also tells whether the word only says what kind of string or character follows.
func (l *lexer) readWord(first byte) (t token, isPrefix bool) {
	l.readRest(first, false)
	switch string(l.text) {
	case "b", "B", "c", "u8":
		isPrefix = l.peekByte() == '"' || l.peekByte() == '\''
	}
	return token{kind: word, text: l.text}, isPrefix
}

func (l *lexer) readNumber(first byte) token {
	l.readRest(first, true)
	digits := l.text[:0]
	for _, c := range l.text {
		if c|0x20 == 'u' || c|0x20 == 'l' || c == 'i' { // a suffix
			break
		}
		if c != '_' && c != '\'' {
			digits = append(digits, c)
		}
	}
	negative := digits[0] == '-'
	if negative {
		digits = digits[1:]
	}
	value, err := strconv.ParseUint(string(digits), 0, 64)
	if err != nil {
		return token{kind: symbol, symbol: '?'}
	}
	if negative {
		value = -value
	}
	return token{kind: number, value: int64(value)}
}
