package spvparse

import (
	"bufio"
	"fmt"
	"io"
	"iter"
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
	d := m.Disassembler(options)
	out := bufio.NewWriter(w)
	fmt.Fprint(out, m.AssemblyHeader())
	for i := range m.Instructions {
		in, result := &m.Instructions[i], ""
		if in.Result != 0 {
			result = d.Name(in.Result) + " = "
		}
		for line := range strings.Lines(comment(in)) {
			fmt.Fprintf(out, "; %s\n", strings.TrimSuffix(line, "\n"))
		}
		fmt.Fprintf(out, "%15s%s\n", result, d.operation(in))
	}
	return out.Flush()
}

// AssemblyHeader returns the comments that open a disassembly.
func (m *Module) AssemblyHeader() string {
	return fmt.Sprintf("; SPIR-V\n; Version: %v\n; Generator: %v; %d\n; Bound: %d\n; Schema: %d\n",
		m.Version, m.Generator, m.GeneratorVersion, m.Bound, m.Schema)
}

// Disassembler writes single instructions of one module. The zero value writes numeric ids.
type Disassembler struct{ names idNames }

// Disassembler returns one that names ids as [Module.Disassemble] does.
func (m *Module) Disassembler(options DisassembleOptions) Disassembler {
	if options.RawIDs {
		return Disassembler{}
	}
	return Disassembler{friendlyNames(m)}
}

// Name returns an id as assembly, such as %12 or %v4float.
func (d Disassembler) Name(id ID) string { return d.names.reference(id) }

// Line returns the instruction as a line of assembly.
func (d Disassembler) Line(in *Instruction) string {
	if in.Result != 0 {
		return d.Name(in.Result) + " = " + d.operation(in)
	}
	return d.operation(in)
}

// String returns the instruction as a line of assembly with numeric ids.
func (in *Instruction) String() string { return Disassembler{}.Line(in) }

func (d Disassembler) operation(in *Instruction) string {
	var line strings.Builder
	line.WriteString(in.Mnemonic())
	for _, text := range d.Operands(in) {
		line.WriteByte(' ')
		line.WriteString(text)
	}
	return line.String()
}

// Mnemonic returns the opcode as assembly.
func (in *Instruction) Mnemonic() string {
	if in.Opcode.Spec() == nil {
		return fmt.Sprintf("!%#08x", in.Words()[0])
	}
	return in.Opcode.String()
}

// Operands yields the assembly of each operand but the result. Raw words come one by one, as [KindUnknown].
func (d Disassembler) Operands(in *Instruction) iter.Seq2[Kind, string] {
	return func(yield func(Kind, string) bool) {
		raw := false // after one raw word, the assembler reads no more enum names
		for op := range in.Operands().All() {
			more := true
			switch raw = raw || !op.nameable(); {
			case op.Kind() == KindIdResult:
			case op.Kind().IsID():
				more = yield(op.Kind(), d.Name(op.ID()))
			case raw:
				for _, word := range op.Words() {
					more = more && yield(KindUnknown, fmt.Sprintf("!%#08x", word))
				}
			default:
				more = yield(op.Kind(), op.assembly())
			}
			if !more {
				return
			}
		}
	}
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
