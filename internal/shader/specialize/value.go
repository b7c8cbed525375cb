package specialize

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"sort"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// parse returns the bytes of a value of type t.
func parse(text string, t *reflect.Type) ([]byte, error) {
	var bits uint64
	var err error
	switch {
	case t.Opcode == spv.OpTypeBool:
		bits, err = parseBool(text)
	case !t.IsNumber() || t.Number.Width == 0 || t.Number.Width > 64:
		err = errors.New("it cannot be given a value as text")
	case t.Number.Float:
		bits, err = parseFloat(text, t.Number)
	default:
		bits, err = parseInt(text, t.Number)
	}
	if err != nil {
		return nil, err
	}
	return binary.LittleEndian.AppendUint64(nil, bits)[:t.Packed.V], nil
}

func parseBool(text string) (uint64, error) {
	on, err := strconv.ParseBool(text)
	switch {
	case err != nil:
		return 0, errors.New("give true or false")
	case on:
		return 1, nil
	}
	return 0, nil
}

func parseInt(text string, t spv.NumberType) (uint64, error) {
	least, beyond := new(big.Int), new(big.Int).Lsh(big.NewInt(1), uint(t.Width))
	if t.Signed {
		least.Neg(beyond.Rsh(beyond, 1))
	}
	base := 10 // a leading zero does not make it octal
	if strings.ContainsAny(text, "xX") {
		base = 0
	}
	n, ok := new(big.Int).SetString(text, base)
	switch {
	case !ok || n.Cmp(least) < 0 || n.Cmp(beyond) >= 0:
		return 0, fmt.Errorf("give a whole number from %v to %v", least, beyond.Sub(beyond, big.NewInt(1)))
	case t.Signed:
		return uint64(n.Int64()), nil
	}
	return n.Uint64(), nil
}

var errFloat = errors.New("give a number within its range")

func parseFloat(text string, t spv.NumberType) (uint64, error) {
	if t.Width == 32 {
		f, err := strconv.ParseFloat(text, 32)
		if err != nil {
			return 0, errFloat
		}
		return uint64(math.Float32bits(float32(f))), nil
	}
	f, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return 0, errFloat
	case t.Width == 64:
		return math.Float64bits(f), nil
	}
	return nearestNarrowFloat(f, t)
}

// nearestNarrowFloat searches the bit patterns, which in every encoding rise with the magnitude.
func nearestNarrowFloat(f float64, t spv.NumberType) (uint64, error) {
	valueOf := func(bits int) float64 {
		value, known := spv.Number{NumberType: t, Words: []uint32{uint32(bits)}}.Float64()
		if !known {
			return math.NaN()
		}
		return value
	}
	magnitude, sign := math.Abs(f), 1<<(t.Width-1)
	bits := sort.Search(sign, func(bits int) bool { return valueOf(bits) >= magnitude || math.IsNaN(valueOf(bits)) })
	above := valueOf(bits)
	if above != magnitude {
		if bits == sign || math.IsNaN(above) || math.IsInf(above, 0) {
			return 0, errFloat
		}
		middle := (valueOf(bits-1) + above) / 2
		if magnitude < middle || magnitude == middle && bits%2 == 1 {
			bits--
		}
	}
	if math.Signbit(f) {
		bits |= sign
	}
	return uint64(bits), nil
}
