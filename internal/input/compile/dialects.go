package compile

import (
	"path"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
)

// dialect is how one compiler is called.
type dialect struct {
	name     string
	programs []string // its names on PATH
	version  string   // the flag that prints it
	from     string   // where to get it

	// switches and options are the flags that a policy may give: those that only shape the module.
	// None names a file to write, a program or a library. An option takes plain words after it.
	switches, options lazyPattern

	// arguments compile with line information. A compiler that can also writes the files that it read, for Make.
	arguments func(c call) []string
	// listing writes that list in a run of its own. It may be nil.
	listing func(c call) []string
}

// call is one run of a compiler.
type call struct {
	source          string
	flags           []string
	module, depfile string
}

func anyOf(expressions ...string) lazyPattern {
	return pattern.Lazy(`^(?:` + strings.Join(expressions, "|") + `)$`)
}

func isHLSL(source string) bool { return strings.EqualFold(path.Ext(source), ".hlsl") }

var glslc = &dialect{
	name: "glslc", programs: []string{"glslc"}, version: "--version",
	from: "the Vulkan SDK, Debian's glslc or conda-forge's shaderc",
	switches: anyOf(`-O[s0]?|-g|-w|-Werror|-c`, `(-std|--target-(env|spv)|-fshader-stage|-fentry-point)=[\w.]+`, `-flimit=[\w -]+`,
		`-f(auto-(bind-uniforms|map-locations|combined-image-sampler)|invert-y|nan-clamp|preserve-bindings)`,
		`-fhlsl[-_](16bit-types|functionality1|iomap|offsets)`),
	options: anyOf(`-x|-fresource-set-binding|-f(cbuffer|image|sampler|ssbo|texture|uav|ubo)-binding-base`),
	arguments: func(c call) []string {
		return slices.Concat([]string{"-g", "-MD", "-MF", c.depfile, "-o", c.module}, c.flags, []string{c.source})
	},
}

var glslang = &dialect{
	name: "glslang", programs: []string{"glslang", "glslangValidator"}, version: "--version",
	from: "the Vulkan SDK, Debian's glslang-tools or conda-forge's glslang",
	switches: anyOf(`-O[sd]?|-g|-gVS?|-V(100)?|-[DRdrw]|-U\w+|-fhlsl_functionality1`,
		`--(amb|aml|auto-map-(bindings?|locations)|auto-sampled-textures|discard-is-terminate|enhanced-msgs|flatten-uniform-arrays?)`,
		`--(invert-y|keep-uncalled|lto|nan-clamp|no-storage-format|quiet|relaxed-errors|relax-set-binding-limits|spirv-val|suppress-warnings)`,
		`--hlsl-(dx-position-w|dx9-compatible|enable-16bit-types|iomap|offsets)`),
	options: anyOf(`-[Se]|--(entry-point|source-entrypoint|sep|target-env|client|glsl-version|uniform-base|resource-set-bindings?)`,
		`--shift-(image|sampler|ssbo|texture|uav|ubo|UBO|cbuffer|combined-sampler|as)-bindings?`),
	arguments: func(c call) []string {
		own := []string{"-V", "--quiet", "--depfile", c.depfile, "-o", c.module}
		if !slices.Contains(c.flags, "-gVS") {
			own = append(own, "-g")
		}
		if isHLSL(c.source) {
			own = append(own, "-D")
		}
		return slices.Concat(own, c.flags, []string{c.source})
	},
}

var dxc = &dialect{
	name: "dxc", programs: []string{"dxc"}, version: "--version",
	from: "the Vulkan SDK, or the releases of Microsoft's DirectXShaderCompiler",
	switches: anyOf(`-spirv|-O[0-3d]|-Z(i|pc|pr)|-WX|-Wno-[a-z0-9-]+|-no-warnings|-G(is|es|fa|fp)|-[ET]\w+|-enable-16bit-types|-all-resources-bound`,
		`-f(no-)?finite-math-only|-fvk-(use-(dx-layout|gl-layout|scalar-layout|dx-position-w)|invert-y|auto-shift-bindings)`,
		`-fvk-support-nonzero-base-(instance|vertex)|-fvk-stage-io-order=\w+`, `-fspv-(target-env|extension|debug|entrypoint-name)=[\w.-]+`,
		`-fspv-(reflect|flatten-resource-arrays|reduce-load-size|preserve-(bindings|interface)|use-vulkan-memory-model)`,
		`-fspv-(use-legacy-buffer-matrix-order|enable-maximal-reconvergence)`),
	options: anyOf(`-[ET]|-HV|-auto-binding-space|-fvk-[btsu]-shift|-fvk-bind-(register|globals|(resource|sampler|counter)-heap)`),
	arguments: func(c call) []string {
		return slices.Concat([]string{"-spirv", "-Zi", "-Fo", c.module}, c.flags, []string{c.source})
	},
	listing: func(c call) []string {
		return slices.Concat([]string{"-spirv", "-MD", "-MF", c.depfile}, c.flags, []string{c.source})
	},
}

var slangc = &dialect{
	name: "slangc", programs: []string{"slangc"}, version: "-v",
	from: "the Vulkan SDK, or the releases of shader-slang/slang",
	switches: anyOf(`-O[0-3]?|-g[1-3]?|-Wno-[\w-]+|-matrix-layout-(row|column)-major|-emit-spirv-directly|-force-glsl-scalar-layout`,
		`-allow-glsl|-zero-initialize|-preserve-params|-fspv-reflect`,
		`-fvk-(use-(entrypoint-name|dx-layout|gl-layout|scalar-layout|c-layout|dx-position-w)|invert-y)`),
	options: anyOf(`-(entry|stage|profile|capability|fp-mode|warnings-as-errors|warnings-disable)|-fvk-[btsu]-shift|-fvk-bind-globals`),
	arguments: func(c call) []string {
		return slices.Concat([]string{c.source, "-target", "spirv", "-g1", "-depfile", c.depfile}, c.flags, []string{"-o", c.module})
	},
}

var dialects = []*dialect{glslc, glslang, dxc, slangc}

// dialectsFor lists those that take a source's language, best first.
func dialectsFor(source string) []*dialect {
	switch {
	case isHLSL(source):
		return []*dialect{dxc, glslc, glslang}
	case strings.EqualFold(path.Ext(source), ".slang"):
		return []*dialect{slangc}
	}
	return []*dialect{glslc, glslang}
}
