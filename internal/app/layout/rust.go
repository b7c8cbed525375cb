package layout

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Rust is Rust 1.77 and later, which have offset_of.
var Rust = Language{isReserved: isReservedInRust, write: writeRust}

var (
	rustKeywords = wordSet(`abstract as async await become box break const continue crate do dyn else enum extern
		false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self Self
		static struct super trait true try type typeof unsafe unsized use virtual where while yield`)
	rustTypes = wordSet(`bool char str core std f16 f32 f64 f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize`)
)

func isReservedInRust(name string, isType bool) bool {
	return rustKeywords[name] || isType && rustTypes[name]
}

const rustAllowances = "#[allow(dead_code, non_camel_case_types, non_snake_case)]\n"

func writeRust(w io.Writer, records []*record) error {
	var out strings.Builder
	out.WriteString(banner)
	for _, r := range records {
		writeUses(&out, r)
		writeRustStruct(&out, r)
		writeRustChecks(&out, r)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func writeRustStruct(out *strings.Builder, r *record) {
	representation := "C"
	if r.packed {
		representation = fmt.Sprintf("C, packed(%d)", r.alignment)
	}
	fmt.Fprintf(out, "#[repr(%s)]\n#[derive(Clone, Copy, Debug)]\n%spub struct %s {\n", representation, rustAllowances, r.name)
	for _, f := range r.fields {
		fmt.Fprintf(out, "    pub %s: %s,%s\n", f.name, rustType(f.shape), fieldComment(f))
	}
	if r.tail != nil {
		fmt.Fprintf(out, "    pub %s: [%s; 0],%s\n", r.tail.name, r.elementName, fieldComment(*r.tail))
	}
	out.WriteString("}\n")
	if r.tail != nil {
		fmt.Fprintf(out, "%spub type %s = %s;\n", rustAllowances, r.elementName, rustType(r.tail.shape))
	}
}

func writeRustChecks(out *strings.Builder, r *record) {
	checkSize := func(typ string, want int64) {
		fmt.Fprintf(out, "    assert!(::core::mem::size_of::<%s>() == %d);\n", typ, want)
	}
	out.WriteString("const _: () = {\n")
	checkSize(r.name, r.size)
	for _, f := range r.members() {
		fmt.Fprintf(out, "    assert!(::core::mem::offset_of!(%s, %s) == %d);\n", r.name, f.name, f.offset)
		checkSize(rustType(f.shape), f.shape.size())
	}
	out.WriteString("};\n")
}

func rustType(s shape) string {
	text := s.scalar.String()
	if s.record != nil {
		text = s.record.name
	}
	for _, count := range slices.Backward(s.dims) {
		text = fmt.Sprintf("[%s; %d]", text, count)
	}
	return text
}
