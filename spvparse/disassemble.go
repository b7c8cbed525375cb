package spvparse

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// DisassembleOptions adjusts [Module.Disassemble].
type DisassembleOptions struct {
	RawIDs bool // write %12 instead of names such as %v4float
}

// Disassemble writes the module as standard SPIR-V assembly. Whatever the tables cannot name, and
// any string that could control a terminal, is written as raw words (!0x…), which spirv-as accepts.
func (m *Module) Disassemble(w io.Writer, options DisassembleOptions) error {
	return m.DisassembleWithComments(w, options, func(*Instruction) string { return "" })
}

// DisassembleWithComments is [Module.Disassemble] with a comment before each instruction for which
// comment returns one. It is called once for each instruction, in order.
func (m *Module) DisassembleWithComments(w io.Writer, options DisassembleOptions, comment func(*Instruction) string) error {
	name := ID.String
	if !options.RawIDs {
		name = friendlyNames(m).reference
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "; SPIR-V\n; Version: %v\n; Generator: %v; %d\n; Bound: %d\n; Schema: %d\n",
		m.Version, m.Generator, m.GeneratorVersion, m.Bound, m.Schema)
	for i := range m.Instructions {
		in, result := &m.Instructions[i], ""
		if in.Result != 0 {
			result = name(in.Result) + " = "
		}
		for line := range strings.Lines(comment(in)) {
			fmt.Fprintf(out, "; %s\n", strings.TrimSuffix(line, "\n"))
		}
		fmt.Fprintf(out, "%15s%s\n", result, in.assembly(name))
	}
	return out.Flush()
}

// String returns the instruction as a line of assembly with numeric ids.
func (in *Instruction) String() string {
	if in.Result != 0 {
		return in.Result.String() + " = " + in.assembly(ID.String)
	}
	return in.assembly(ID.String)
}

func (in *Instruction) assembly(name func(ID) string) string {
	var line strings.Builder
	if in.Opcode.Spec() == nil {
		fmt.Fprintf(&line, "!%#08x", in.Words()[0])
	} else {
		line.WriteString(in.Opcode.String())
	}
	raw := false // after one raw word, the assembler reads no more enum names
	for op := range in.Operands().All() {
		switch raw = raw || !op.nameable(); {
		case op.Kind() == KindIdResult:
		case op.Kind().IsID():
			line.WriteString(" " + name(op.ID()))
		case raw:
			for _, word := range op.Words() {
				fmt.Fprintf(&line, " !%#08x", word)
			}
		default:
			line.WriteString(" " + op.assembly())
		}
	}
	return line.String()
}

func (op Operand) nameable() bool {
	switch kind := op.Kind(); {
	case kind == KindLiteralString:
		text := op.Text()
		return utf8.ValidString(text) && !strings.ContainsFunc(strings.ReplaceAll(text, "\r\n", "\n"), func(r rune) bool {
			return unicode.IsControl(r) && r != '\n' && r != '\t'
		})
	case kind == KindLiteralSpecConstantOpInteger:
		return op.Word() <= math.MaxUint16 && Opcode(op.Word()).Spec() != nil
	case kind == KindLiteralContextDependentNumber:
		n := op.Number()
		_, known := n.layout()
		return known || !n.Float && n.Width <= 64
	case len(kind.Spec().Enumerants) > 0:
		for _, e := range kind.Enumerants(op.Word()) {
			if e == nil {
				return false
			}
		}
	}
	return op.Kind() != KindUnknown
}

var stringEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (op Operand) assembly() string {
	switch op.Kind() {
	case KindLiteralString:
		return `"` + stringEscaper.Replace(op.Text()) + `"`
	case KindLiteralSpecConstantOpInteger:
		return strings.TrimPrefix(op.String(), "Op")
	case KindLiteralContextDependentNumber, KindLiteralFloat:
		return op.Number().assembly()
	}
	return op.String()
}

// assembly writes floats as spirv-dis does: ordinary 32 and 64-bit values in decimal with enough
// digits to survive, and everything else in hex, which also keeps a NaN's payload.
func (n Number) assembly() string {
	layout, ok := n.layout()
	if !ok {
		return n.String()
	}
	p := layout.split(n.Bits())
	zero := p.exponent == 0 && p.mantissa == 0
	if n.Width >= 32 && !p.top && (p.exponent != 0 || zero) {
		value, _ := n.Float64()
		digits := 17
		if n.Width == 32 {
			digits = 9
		}
		return strconv.FormatFloat(value, 'g', digits, 64)
	}
	lead, exponent, mantissa := 1, int(p.exponent)-p.bias, p.mantissa
	switch {
	case zero:
		lead, exponent = 0, 0
	case p.exponent == 0:
		shift := int(layout.mantissa) - bits.Len64(mantissa) + 1
		exponent, mantissa = exponent-shift+1, mantissa<<shift&(1<<layout.mantissa-1)
	}
	nibbles := int(layout.mantissa+3) / 4
	fraction := strings.TrimRight(fmt.Sprintf(".%0*x", nibbles, mantissa<<(4*nibbles-int(layout.mantissa))), "0")
	text := fmt.Sprintf("0x%d%sp%+d", lead, strings.TrimSuffix(fraction, "."), exponent)
	if p.negative {
		return "-" + text
	}
	return text
}
