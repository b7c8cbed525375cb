// Package layout writes the blocks of modules as C or Rust declarations that check themselves.
package layout

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Language is what the declarations are written in.
type Language struct {
	isReserved func(name string, isType bool) bool
	write      func(w io.Writer, records []*record) error
}

// File gathers the declarations of any number of modules. A struct that several of them have is
// declared once, and another of the same name gets a number.
type File struct {
	language  Language
	records   []*record // each after those that it holds
	byContent map[string]*record
	typeNames namespace
}

// NewFile returns a file with no declarations.
func NewFile(language Language) *File {
	isReserved := func(name string) bool { return language.isReserved(name, true) }
	return &File{language: language, byContent: map[string]*record{}, typeNames: newNamespace(isReserved)}
}

// Empty reports whether no module had a block.
func (f *File) Empty() bool { return len(f.records) == 0 }

// Write writes the declarations.
func (f *File) Write(w io.Writer) error { return f.language.write(w, f.records) }

// block is a struct that the application fills.
type block struct {
	typ      *reflect.Type
	fallback string // its name where the module gives none
	place    string
	stride   int64 // between the structs that a pointer indexes; else 0
}

// Add declares the blocks of a module. It fails if the layout of one is not known.
func (f *File) Add(path string, m *reflect.Module) error {
	b := builder{File: f, built: map[sizedType]*record{}, met: map[*reflect.Type]bool{}}
	for _, each := range boundBlocks(m) {
		if err := b.addBlock(path, each); err != nil {
			return err
		}
	}
	for _, each := range addressedBlocks(m) {
		if b.met[each.typ] && !each.typ.Block && each.stride == 0 {
			continue // only a pointer into the middle of another block
		}
		if err := b.addBlock(path, each); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addBlock(path string, each block) error {
	if each.typ.Opcode != spv.OpTypeStruct {
		return fmt.Errorf("%s: %s has no block type", path, each.place)
	}
	r, err := b.record(each.typ, each.stride, each.fallback)
	if err != nil {
		return fmt.Errorf("%s: %s: %w", path, each.place, err)
	}
	if use := path + ": " + each.place; !slices.Contains(r.uses, use) {
		r.uses = append(r.uses, use)
	}
	return nil
}

func boundBlocks(m *reflect.Module) (blocks []block) {
	for _, v := range m.Variables {
		if !v.IsBuffer() {
			continue
		}
		fallback, place := "ShaderRecord", "shader record"
		switch {
		case v.Binding != nil:
			fallback = fmt.Sprintf("Set%vBinding%v", v.Binding.Set, v.Binding.Binding)
			place = fmt.Sprintf("set %v binding %v", v.Binding.Set, v.Binding.Binding)
		case v.StorageClass == spv.StorageClassPushConstant:
			fallback, place = "PushConstants", "push constants"
		}
		blocks = append(blocks, block{typ: v.Type.Innermost(), fallback: cmp.Or(v.Name, fallback), place: place})
	}
	for _, r := range m.HeapResources {
		if r.IsBuffer() && r.Type.Opcode == spv.OpTypeStruct {
			blocks = append(blocks, block{typ: r.Type, fallback: "HeapBuffer", place: "descriptor heap"})
		}
	}
	return blocks
}

// addressedBlocks returns the structs behind buffer device addresses, the outermost first.
func addressedBlocks(m *reflect.Module) (blocks []block) {
	for _, t := range m.Types {
		if t.StorageClass.V != spv.StorageClassPhysicalStorageBuffer || t.Element == nil {
			continue
		}
		stride := t.ArrayStride.V
		for t = t.Element; t.IsArray(); t = t.Element {
			stride = t.ArrayStride.V
		}
		if t.Opcode == spv.OpTypeStruct {
			blocks = append(blocks, block{typ: t, fallback: "Buffer", place: "by device address", stride: stride})
		}
	}
	slices.SortStableFunc(blocks, func(a, b block) int {
		return cmp.Compare(m.Def(b.typ.ID).Position(), m.Def(a.typ.ID).Position())
	})
	return blocks
}
