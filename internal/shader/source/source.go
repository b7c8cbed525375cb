// Package source finds where in a shader's source an instruction or a declaration came from.
// It gives no answer in place of one that may be wrong.
package source

import (
	"iter"
	"sort"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// Place is a position in a source file. The zero Place is unknown.
type Place struct {
	File   string // as the compiler recorded it; may be empty
	Line   int    // from 1
	Column int    // from 1; 0 when it was not recorded
}

// Known reports whether p is a place.
func (p Place) Known() bool { return p.Line > 0 }

// String returns file:line, or "" for an unknown place. The file is text from the shader.
func (p Place) String() string {
	if !p.Known() {
		return ""
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// WholeLine returns p without its column.
func (p Place) WholeLine() Place { return Place{File: p.File, Line: p.Line} }

// Run is the instructions at positions from Start up to End, which all come from one place.
type Run struct {
	Start, End int
	Place
}

// Map holds the places of one module. It is not safe for concurrent use.
type Map struct {
	module *reflect.Module
	runs   []Run

	// The rest is read at first use.
	listing      *listing
	declarations *declarations
}

// Of reads a module's line information. That costs nothing when there is none.
func Of(m *reflect.Module) *Map {
	places := &Map{module: m}
	if m.HasDebugInfo {
		places.runs = readRuns(m)
	}
	return places
}

// HasLines reports whether any instruction has a place.
func (m *Map) HasLines() bool { return len(m.runs) > 0 }

// At returns the place of the instruction at a position. The instructions that only mark lines have none.
func (m *Map) At(position int) Place {
	i := sort.Search(len(m.runs), func(i int) bool { return m.runs[i].End > position })
	if i == len(m.runs) || m.runs[i].Start > position {
		return Place{}
	}
	return m.runs[i].Place
}

// Runs yields every instruction that has a place, in order.
func (m *Map) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for _, run := range m.runs {
			if !yield(run) {
				return
			}
		}
	}
}

// Text returns the line at a place, without its line ending. It is unknown when the source is
// not embedded, or when #line directives give that number to lines that differ.
func (m *Map) Text(p Place) maybe.Value[string] {
	line := m.lines().at(p)
	if line == nil {
		return maybe.Value[string]{}
	}
	return maybe.Of(line.text)
}

// Code is [Map.Text] with comments taken out.
func (m *Map) Code(p Place) maybe.Value[string] {
	line := m.lines().at(p)
	if line == nil {
		return maybe.Value[string]{}
	}
	return maybe.Of(line.code)
}

func (m *Map) lines() *listing {
	if m.listing == nil {
		m.listing = newListing(m.module.Sources)
	}
	return m.listing
}
