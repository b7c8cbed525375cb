package layout

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
)

// C is C11, and C++11 as well.
var C = Language{isReserved: isReservedInC, write: writeC}

// cWords holds the keywords of C and C++, and the macros that compilers and the included headers define.
var cWords = wordSet(`alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await
	co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert decltype
	default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int
	long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
	reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch
	template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual
	void volatile while xor xor_eq assert offsetof unreachable NULL NDEBUG errno linux unix i386`)

var cHeaderNames = pattern.Lazy(
	`^((u?int|char|wchar|wint|size|ptrdiff|nullptr|max_align)\w*_t|(U?INT|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC)\w*_(MIN|MAX|WIDTH|C))$`)

func isReservedInC(name string, isType bool) bool {
	return cWords[name] || cHeaderNames().MatchString(name) || isType && (name == "main" || name == "std")
}

func writeC(w io.Writer, records []*record) error {
	var body strings.Builder
	for _, r := range records {
		writeUses(&body, r)
		if r.size > 0 { // C has no empty struct
			writeCStruct(&body, r)
		}
		if r.tail != nil {
			fmt.Fprintf(&body, "typedef %s; // one element of %s, which starts at byte %d\n",
				cDeclaration(r.tail.shape, r.elementName), r.tail.name, r.tail.offset)
			writeCCheck(&body, r.tail.shape.size(), "sizeof(%s)", r.elementName)
		}
	}
	hash := sha256.Sum256([]byte(body.String()))
	guard := fmt.Sprintf("SPVDB_LAYOUT_%X", hash[:6])
	const includes = "#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n"
	_, err := fmt.Fprintf(w, "%s#ifndef %s\n#define %[2]s\n\n%s%s\n#endif\n", banner, guard, includes, &body)
	return err
}

func writeCStruct(out *strings.Builder, r *record) {
	if r.packed {
		fmt.Fprintf(out, "#pragma pack(push, %d)\n", r.alignment)
	}
	fmt.Fprintf(out, "typedef struct %s {\n", r.name)
	for _, f := range r.fields {
		fmt.Fprintf(out, "    %s;%s\n", cDeclaration(f.shape, f.name), fieldComment(f))
	}
	if r.tail != nil { // C++ has no flexible array member
		declaration := cDeclaration(r.tail.shape, r.tail.name+"[]")
		fmt.Fprintf(out, "#ifndef __cplusplus\n    %s;%s\n#endif\n", declaration, fieldComment(*r.tail))
	}
	fmt.Fprintf(out, "} %s;\n", r.name)
	if r.packed {
		out.WriteString("#pragma pack(pop)\n")
	}
	writeCCheck(out, r.size, "sizeof(%s)", r.name)
	for _, f := range r.fields {
		if !f.isPadding {
			writeCCheck(out, f.offset, "offsetof(%s, %s)", r.name, f.name)
			writeCCheck(out, f.shape.size(), "sizeof(((%s *)0)->%s)", r.name, f.name)
		}
	}
	if r.tail != nil {
		out.WriteString("#ifndef __cplusplus\n")
		writeCCheck(out, r.tail.offset, "offsetof(%s, %s)", r.name, r.tail.name)
		out.WriteString("#endif\n")
	}
}

func writeCCheck(out *strings.Builder, want int64, expression string, names ...any) {
	fmt.Fprintf(out, "static_assert(%s == %d, \"as in the shader\");\n", fmt.Sprintf(expression, names...), want)
}

func cDeclaration(s shape, name string) string {
	for _, count := range s.dims {
		name += fmt.Sprintf("[%d]", count)
	}
	switch {
	case s.record != nil:
		return "struct " + s.record.name + " " + name // in C++, a member may hide the bare name
	case s.scalar == scalar{'f', 4}:
		return "float " + name
	case s.scalar == scalar{'f', 8}:
		return "double " + name
	case s.scalar.kind == 'i':
		return fmt.Sprintf("int%d_t %s", 8*s.scalar.bytes, name)
	}
	return fmt.Sprintf("uint%d_t %s", 8*s.scalar.bytes, name)
}
