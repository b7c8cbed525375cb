package reflect

import (
	"strconv"
	"strings"

	spv "github.com/spvdb/spvdb/spvparse"
)

// describeTypes runs once every type exists, because a pointer may come before its pointee.
func (m *Module) describeTypes() {
	for _, t := range m.Types {
		if t.pointee != 0 {
			t.Element = m.typeRef(t.pointee)
		}
	}
	for _, t := range m.Types {
		m.describe(t, 0)
	}
}

func (m *Module) describe(t *Type, depth int) string {
	switch {
	case t == nil || t == unknownType:
		return "?"
	case t.Text != "" || !m.withinDepth(depth):
		return t.Text
	}
	t.Text = "..." // what a pointer that leads back to itself, with no struct between, sees
	t.Text = m.spell(t, func(inner *Type) string {
		text := m.describe(inner, depth+1)
		if !m.spend(len(text) / bytesPerStep) {
			return ""
		}
		return text
	})
	return t.Text
}

func (m *Module) spell(t *Type, inner func(*Type) string) string {
	switch {
	case t.IsNumber():
		return numberText(t.Number)
	case t.IsVector():
		return "vec" + lengthText(t) + "<" + inner(t.Element) + ">"
	case t.Opcode == spv.OpTypeMatrix:
		return "mat" + lengthText(t) + "x" + lengthText(t.Element) + "<" + inner(t.Element.Element) + ">"
	case t.Opcode == spv.OpTypeArray:
		return "array<" + inner(t.Element) + ", " + lengthText(t) + ">"
	case t.Opcode == spv.OpTypeRuntimeArray:
		return "array<" + inner(t.Element) + ">"
	case t.Opcode == spv.OpTypeStruct && t.Name != "":
		return t.Name
	case t.Opcode == spv.OpTypePointer:
		return "ptr<" + t.StorageClass.V.String() + ", " + inner(t.Element) + ">"
	case t.Opcode == spv.OpTypeUntypedPointerKHR:
		return "ptr<" + t.StorageClass.V.String() + ">"
	case t.Opcode == spv.OpTypeImage:
		return "image<" + strings.Join(imageTraits(t.Image), ", ") + ", " + inner(t.Element) + ">"
	case t.Opcode == spv.OpTypeFunction:
		var parameters []string
		for _, id := range spv.As[spv.InstTypeFunction](m.Def(t.ID)).ParameterTypes {
			parameters = append(parameters, inner(m.types.get(id)))
		}
		return "fn(" + strings.Join(parameters, ", ") + ") -> " + inner(t.Element)
	}
	name := strings.ToLower(t.Kind()[:1]) + t.Kind()[1:]
	if t.Element != nil {
		return name + "<" + inner(t.Element) + ">"
	}
	return name
}

func lengthText(t *Type) string {
	if !t.Length.Known {
		return "?"
	}
	return strconv.FormatInt(t.Length.V, 10)
}

func numberText(n spv.NumberType) string {
	width := strconv.FormatUint(uint64(n.Width), 10)
	switch {
	case n.Encoding != nil:
		return "f" + width + "<" + n.Encoding.String() + ">"
	case n.Float:
		return "f" + width
	case n.Signed:
		return "i" + width
	}
	return "u" + width
}

// The values of OpTypeImage's Sampled operand.
const (
	imageSampled = 1
	imageStorage = 2
)

func imageTraits(image *spv.InstTypeImage) []string {
	traits := []string{image.Dim.String()}
	add := func(trait string, present bool) {
		if present {
			traits = append(traits, trait)
		}
	}
	add("depth", image.Depth == 1)
	add("arrayed", image.Arrayed == 1)
	add("ms", image.MS == 1)
	add("storage", image.Sampled == imageStorage && image.Dim != spv.DimSubpassData)
	add(image.ImageFormat.String(), image.ImageFormat != spv.ImageFormatUnknown)
	return traits
}
