package spvtest

import (
	"fmt"
	"regexp"
	"strings"
)

type shorthand struct {
	pattern *regexp.Regexp
	text    string
}

func means(pattern, text string) shorthand {
	return shorthand{regexp.MustCompile("^" + pattern + "$"), text}
}

var shorthands = []shorthand{
	means(`void`, "OpTypeVoid"),
	means(`bool`, "OpTypeBool"),
	means(`true`, "OpConstantTrue %bool"),
	means(`false`, "OpConstantFalse %bool"),
	means(`sampler`, "OpTypeSampler"),
	means(`u(\d+)`, "OpTypeInt $1 0"),
	means(`i(\d+)`, "OpTypeInt $1 1"),
	means(`f(\d+)`, "OpTypeFloat $1"),
	means(`([uif]\d+)\((.+)\)`, "OpConstant %$1 $2"),
	means(`(vec2<(\w+)>)\((.+),(.+)\)`, "OpConstantComposite %$1 %$2($3) %$2($4)"),
	means(`null<(.+)>`, "OpConstantNull %$1"),
	means(`vec(\d+)<(\w+)>`, "OpTypeVector %$2 $1"),
	means(`mat(\d)x(\d)<(\w+)>`, "OpTypeMatrix %vec$2<$3> $1"),
	means(`array<(.+),(\d+)>`, "OpTypeArray %$1 %u32($2)"),
	means(`array<(.+)>`, "OpTypeRuntimeArray %$1"),
	means(`ptr<(\w+),(.+)>`, "OpTypePointer $1 %$2"),
	means(`fn<>`, "OpTypeFunction %void"),
	means(`fn<(.+)>`, "OpTypeFunction %void %$1"),
	means(`texture<(\w+)>`, "OpTypeImage %f32 $1 0 0 0 1 Unknown"),
	means(`image<(\w+)>`, "OpTypeImage %f32 $1 0 0 0 2 Unknown"),
	means(`sampled<(.+)>`, "OpTypeSampledImage %texture<$1>"),
}

// expand returns the instruction that a shorthand stands for, or "".
func expand(name string) string {
	for _, s := range shorthands {
		if s.pattern.MatchString(name) {
			return s.pattern.ReplaceAllString(name, s.text)
		}
	}
	return ""
}

var stageVariable = regexp.MustCompile(`(%\w+) = OpVariable \S+ (?:Input|Output)\b`)

// Shader assembles a module with one entry point, whose code is whatever in text is not a declaration.
func Shader(stage string, text ...string) []byte {
	body := strings.Join(text, "\n")
	frame := "OpCapability Shader\nOpEntryPoint " + stage + ` %main "main"`
	for _, match := range stageVariable.FindAllStringSubmatch(body, -1) {
		frame += " " + match[1]
	}
	if !strings.Contains(body, "OpMemoryModel") {
		frame += "\nOpMemoryModel Logical GLSL450"
	}
	hasWorkgroup := stage == "GLCompute" || strings.HasPrefix(stage, "Mesh") || strings.HasPrefix(stage, "Task")
	if hasWorkgroup && !strings.Contains(body, "LocalSize") {
		frame += "\nOpExecutionMode %main LocalSize 1 1 1"
	}
	return Assemble(frame + "\n" + Function("main", body))
}

// Compute is [Shader] for the stage that most tests can use.
func Compute(text ...string) []byte { return Shader("GLCompute", text...) }

// Function defines a function with no parameter.
func Function(name string, body ...string) string {
	return fmt.Sprintf("%%%s = OpFunction %%void None %%fn<>; %%_ = OpLabel\n%s\nOpReturn; OpFunctionEnd\n", name, strings.Join(body, "\n"))
}

// Declare declares a global variable.
func Declare(name, class, typ string, decorations ...string) string {
	text := fmt.Sprintf("%%%s = OpVariable %%ptr<%s,%s> %[2]s\n", name, class, typ)
	for _, d := range decorations {
		text += fmt.Sprintf("OpDecorate %%%s %s\n", name, d)
	}
	return text
}

// Use is [Declare] for a variable that the code reads whole.
func Use(name, class, typ string, decorations ...string) string {
	return Declare(name, class, typ, decorations...) + fmt.Sprintf("%%_ = OpLoad %%%s %%%s\n", typ, name)
}

// At gives the variable name a set and binding.
func At(name string, set, binding int) string {
	return fmt.Sprintf("OpDecorate %%%s DescriptorSet %d; OpDecorate %%%[1]s Binding %[3]d\n", name, set, binding)
}

// Struct declares a struct. A member is its name and type, and then perhaps its offset and other
// decorations between commas: "world mat4x4<f32> 0, RowMajor, MatrixStride 16".
func Struct(name string, members ...string) string {
	declaration, annotations := "%"+name+" = OpTypeStruct", ""
	for i, member := range members {
		decorations := strings.Split(member, ", ")
		fields := strings.Fields(decorations[0])
		if decorations = decorations[1:]; len(fields) > 2 {
			decorations = append(decorations, "Offset "+fields[2])
		}
		declaration += " %" + fields[1]
		annotations += fmt.Sprintf("OpMemberName %%%s %d %q\n", name, i, fields[0])
		for _, d := range decorations {
			annotations += fmt.Sprintf("OpMemberDecorate %%%s %d %s\n", name, i, d)
		}
	}
	return declaration + "\n" + annotations
}

// Block is [Struct] with the Block decoration.
func Block(name string, members ...string) string {
	return Struct(name, members...) + "OpDecorate %" + name + " Block\n"
}
