package tables

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/safetext"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// numberCell returns a number as a person would type it, or NULL where there is no such number.
func numberCell(n spv.Number) rel.Cell {
	if value, ok := n.Int64(); ok {
		return rel.IntCell(value)
	}
	if !n.Float {
		return rel.StringCell(n.String())
	}
	value, ok := n.Float64()
	if !ok || math.IsNaN(value) {
		return rel.Cell{}
	}
	if n.Width == 32 { // so that value = 0.1 matches, which the widened float would not
		value, _ = strconv.ParseFloat(n.String(), 64)
	}
	return rel.RealCell(value)
}

func bitsText(n spv.Number) string {
	if n.Width <= 64 {
		digits := strconv.FormatUint(n.Bits(), 16)
		return "0x" + strings.Repeat("0", max(0, int(n.Width+3)/4-len(digits))) + digits
	}
	text := []byte("0x")
	for _, word := range slices.Backward(n.Words) {
		text = fmt.Appendf(text, "%08x", word)
	}
	return string(text)
}

func isPlainWord(kind spv.Kind) bool { return kind.IsID() || kind == spv.KindUnknown }

func isNumber(kind spv.Kind) bool {
	return kind == spv.KindLiteralInteger || kind == spv.KindLiteralFloat || kind == spv.KindLiteralContextDependentNumber
}

func operandCell(op spv.Operand) rel.Cell {
	switch {
	case isPlainWord(op.Kind()):
		return rel.IntCell(int64(op.Word()))
	case isNumber(op.Kind()):
		return numberCell(op.Number())
	}
	return rel.StringCell(safetext.Valid(op.String()))
}

func operandsJSON(ops spv.Operands) string {
	if ops.Len() == 0 {
		return "[]"
	}
	var buffer [128]byte
	text := append(buffer[:0], '[')
	for op := range ops.All() {
		switch {
		case isPlainWord(op.Kind()):
			text = strconv.AppendUint(text, uint64(op.Word()), 10)
		case isNumber(op.Kind()):
			text = appendNumber(text, op.Number())
		case op.Kind() == spv.KindLiteralString:
			text = append(text, quoteJSON(op.Text())...)
		default:
			text = append(append(append(text, '"'), op.String()...), '"')
		}
		text = append(text, ',')
	}
	text[len(text)-1] = ']'
	return string(text)
}

// appendNumber quotes what SQLite 3.40 would refuse or round: NaN, infinities and huge integers.
func appendNumber(text []byte, n spv.Number) []byte {
	if value, ok := n.Int64(); ok {
		return strconv.AppendInt(text, value, 10)
	}
	digits := n.String()
	if value, ok := n.Float64(); !ok || math.IsNaN(value) || math.IsInf(value, 0) {
		return append(append(append(text, '"'), strings.TrimPrefix(digits, "+")...), '"')
	}
	if text = append(text, digits...); !strings.ContainsAny(digits, ".e") {
		text = append(text, ".0"...) // so that ->> gives a real
	}
	return text
}

func quoteJSON(s string) []byte {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(safetext.Valid(s)) // a string always encodes
	return bytes.TrimSpace(quoted.Bytes())
}

func arrayJSON[T any](items []T, spell func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = spell(item)
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func idsJSON(ids []spv.ID) string {
	if ids == nil {
		return ""
	}
	return arrayJSON(ids, func(id spv.ID) string { return strconv.FormatUint(uint64(id), 10) })
}

func dimsJSON(t *reflect.Type) string {
	return arrayJSON(t.Dims(), func(length maybe.Int) string {
		if !length.Known {
			return "null"
		}
		return strconv.FormatInt(length.V, 10)
	})
}

func namesJSON[T string | spv.Capability](list []T) string {
	return arrayJSON(list, func(item T) string { return strconv.Quote(fmt.Sprint(item)) })
}
