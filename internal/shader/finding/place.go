package finding

import (
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/source"
)

// PlaceOf describes the instruction at a position, as being on this line. The result outlives the module.
func PlaceOf(m *reflect.Module, places *source.Map, position int, line source.Place) Place {
	place := Place{Position: maybe.Number(position), SourceFile: line.File, SourceLine: line.Line}
	if line.Known() {
		place.SourceText = strings.Clone(places.Text(line).V) // or it would keep the whole source alive
	}
	if f := m.FunctionAt(position); f != nil {
		place.Function = m.FunctionLabel(f)
	}
	return place
}
