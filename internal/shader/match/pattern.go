// Package match finds trees of instructions that fit a pattern, such as FAdd(FMul(_, _), _).
package match

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"

	spv "github.com/spvdb/spvdb/spvparse"
)

// The limits keep a match's backtracking, which doubles with each commutative instruction, short.
const (
	maxTerms        = 64
	maxInstructions = 12
)

// Pattern is a pattern that fits the grammar. It is safe for concurrent use.
type Pattern struct {
	root     term
	holes    int
	required [][]spv.Opcode // the first is for the root
}

// term is one of the types below.
type term interface{ isTerm() }

type (
	wildcard     struct{}
	hole         int // its index; every use of it is the same value
	anyConstant  struct{}
	truth        bool
	text         string // a string operand, or the debug name of an id
	alternatives []term
	// number fits a literal, or a constant whose every component has the value.
	number struct {
		value  float64
		digits string // in decimal if it is whole, as a float64 does not hold 64 bits
	}
	enumerant struct {
		kind  spv.Kind
		value uint32
	}
	operation struct {
		*instruction
		operands []term
		open     bool // more operands may follow
	}
)

func (wildcard) isTerm()     {}
func (hole) isTerm()         {}
func (anyConstant) isTerm()  {}
func (truth) isTerm()        {}
func (text) isTerm()         {}
func (alternatives) isTerm() {}
func (number) isTerm()       {}
func (enumerant) isTerm()    {}
func (operation) isTerm()    {}

// Compile reads a pattern, and checks its names and counts of operands against the grammar.
func Compile(pattern string) (*Pattern, error) {
	p := &parser{}
	p.Init(strings.NewReader(pattern))
	p.Mode = scanner.ScanIdents | scanner.ScanFloats | scanner.ScanStrings
	p.Error = func(*scanner.Scanner, string) {} // a malformed token is refused where it is used
	p.advance()
	root, err := p.alternatives(nil)
	switch {
	case err != nil:
	case p.token != scanner.EOF:
		err = p.unexpected("the end")
	case !isInstruction(root):
		err = fmt.Errorf("it must start with an instruction, as in %s", "FMul(x, x)")
	}
	if err != nil {
		return nil, fmt.Errorf("in the pattern %q: %w", pattern, err)
	}
	return &Pattern{root: root, holes: len(p.holes), required: required(root)}, nil
}

func isInstruction(t term) bool {
	if list, is := t.(alternatives); is {
		return !slices.ContainsFunc(list, func(t term) bool { return !isInstruction(t) })
	}
	_, is := t.(operation)
	return is
}

// Required returns lists of opcodes. A module with a match has one of each list.
func (p *Pattern) Required() [][]spv.Opcode { return p.required }

func required(t term) (lists [][]spv.Opcode) {
	switch t := t.(type) {
	case operation:
		lists = [][]spv.Opcode{t.opcodes}
		for _, operand := range t.operands {
			lists = append(lists, required(operand)...)
		}
	case alternatives:
		var either []spv.Opcode
		for _, way := range t {
			needed := required(way)
			if needed == nil {
				return nil
			}
			either = append(either, needed[0]...)
		}
		lists = [][]spv.Opcode{either}
	}
	return lists
}

type parser struct {
	scanner.Scanner
	token               rune
	holes               []string
	terms, instructions int
}

func (p *parser) advance() { p.token = p.Scan() }

func (p *parser) accept(token rune) bool {
	found := p.token == token
	if found {
		p.advance()
	}
	return found
}

func (p *parser) unexpected(wanted string) error {
	if p.token == scanner.EOF {
		return fmt.Errorf("it ends where %s should be", wanted)
	}
	return fmt.Errorf("%s at column %d is where %s should be", p.TokenText(), p.Column, wanted)
}

// alternatives reads a term for an operand. slot is nil where the grammar does not fix its kind.
func (p *parser) alternatives(slot *spv.OperandSpec) (term, error) {
	var list alternatives
	for len(list) == 0 || p.accept('|') {
		if p.terms++; p.terms > maxTerms {
			return nil, fmt.Errorf("it has more than %d terms", maxTerms)
		}
		t, err := p.term(slot)
		if err != nil {
			return nil, err
		}
		if err := checkFit(t, slot); err != nil {
			return nil, err
		}
		list = append(list, t)
	}
	if len(list) == 1 {
		return list[0], nil
	}
	return list, nil
}

func (p *parser) term(slot *spv.OperandSpec) (term, error) {
	switch word := p.TokenText(); p.token {
	case '-', scanner.Int, scanner.Float:
		return p.number(slot)
	case scanner.String:
		unquoted, err := strconv.Unquote(word)
		if err != nil {
			return nil, p.unexpected("a whole string")
		}
		p.advance()
		return text(unquoted), nil
	case scanner.Ident:
		if p.advance(); p.token == '(' {
			return p.operation(word)
		}
		return p.word(word, slot)
	}
	return nil, p.unexpected("an instruction, a number, a name or _")
}

func (p *parser) number(slot *spv.OperandSpec) (term, error) {
	sign := ""
	if p.accept('-') {
		sign = "-"
	}
	word, next := sign+p.TokenText(), p.Peek()
	if unicode.IsLetter(next) { // an enumerant such as 2D
		p.advance()
		word += p.TokenText()
		p.advance()
		return enumerantNamed(word, slot)
	}
	n, ok := parseNumber(word)
	if !ok {
		return nil, p.unexpected("a number")
	}
	p.advance()
	return n, nil
}

func (p *parser) word(word string, slot *spv.OperandSpec) (term, error) {
	switch {
	case word == "_":
		return wildcard{}, nil
	case word == "const":
		return anyConstant{}, nil
	case word == "true" || word == "false":
		return truth(word == "true"), nil
	case slot != nil && !slot.Kind.IsID() && enumOf(slot) != spv.KindUnknown:
		return enumerantNamed(word, slot)
	case unicode.IsLower(rune(word[0])) && p.terms > 1:
		if !slices.Contains(p.holes, word) {
			p.holes = append(p.holes, word)
		}
		return hole(slices.Index(p.holes, word)), nil
	}
	if e, err := enumerantNamed(word, slot); err == nil {
		return e, nil
	}
	in, err := instructionNamed(word)
	if err != nil && len(word) == 1 {
		err = fmt.Errorf("there is no instruction %s; a named hole starts with a small letter", word)
	}
	return operation{instruction: in, open: true}, err
}

func (p *parser) operation(name string) (term, error) {
	in, err := instructionNamed(name)
	if err != nil {
		return nil, err
	}
	if p.instructions++; p.instructions > maxInstructions {
		return nil, fmt.Errorf("it has more than %d instructions", maxInstructions)
	}
	op := operation{instruction: in}
	for p.advance(); !p.accept(')'); {
		if len(op.operands) > 0 && !p.accept(',') {
			return nil, p.unexpected(", or )")
		}
		if p.accept('.') {
			for _, token := range "..)" {
				if !p.accept(token) {
					return nil, p.unexpected("...)")
				}
			}
			op.open = true
			break
		}
		operand, err := p.alternatives(in.slot(len(op.operands)))
		if err != nil {
			return nil, err
		}
		op.operands = append(op.operands, operand)
	}
	err = in.checkCount(len(op.operands), op.open)
	op.open = op.open || !in.endsInList() // optional operands that are left out may be anything
	return op, err
}
