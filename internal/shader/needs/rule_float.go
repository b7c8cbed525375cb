package needs

import (
	"fmt"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var floatTopic = Topic{
	Name: "Float controls",
	Doc: "The controls are `SignedZeroInfNanPreserve`, `DenormPreserve`, `DenormFlushToZero`, `RoundingModeRTE` and " +
		"`RoundingModeRTZ`, each at 16, 32 and 64 bits. `FPFastMathDefault` and `FPFastMathMode` ask for the first " +
		"unless they have all of `NSZ`, `NotInf` and `NotNaN`.",
	Features: append(floatControlFeatures,
		denormIndependence.of32Bit, denormIndependence.ofAll, roundingIndependence.of32Bit, roundingIndependence.ofAll),
	onModule: checkFastMathDecorations,
	onEntry:  checkFloatControls,
}

var floatWidths = []uint32{16, 32, 64}

// floatControl is an execution mode at one float width.
type floatControl struct {
	mode  spv.ExecutionMode
	width uint32
}

var floatControls, floatControlFeatures = defineFloatControls()

func defineFloatControls() (byControl map[floatControl]*vulkan.Feature, list []*vulkan.Feature) {
	const firstVUID = 6293
	byControl = map[floatControl]*vulkan.Feature{}
	for _, mode := range []spv.ExecutionMode{ // in the order of their VUIDs
		spv.ExecutionModeSignedZeroInfNanPreserve, spv.ExecutionModeDenormPreserve, spv.ExecutionModeDenormFlushToZero,
		spv.ExecutionModeRoundingModeRTE, spv.ExecutionModeRoundingModeRTZ,
	} {
		for _, width := range floatWidths {
			name := fmt.Sprintf("shader%vFloat%d", mode, width)
			vuid := fmt.Sprintf("%s%s-%05d", runtime, name, firstVUID+len(list))
			f := member(name, vuid, "that float control is asked for at that width", "shader…Float…")
			byControl[floatControl{mode, width}], list = f, append(list, f)
		}
	}
	return byControl, list
}

// independence is how freely a float control may differ between widths.
type independence struct{ of32Bit, ofAll *vulkan.Feature }

var (
	denormIndependence   = newIndependence("denormBehaviorIndependence", "06289", "06290")
	roundingIndependence = newIndependence("roundingModeIndependence", "06291", "06292")
)

func newIndependence(name, vuidOfAll, vuidOf32Bit string) independence {
	value := vulkan.Key(name + "=VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_")
	vuid := runtime + name + "-"
	return independence{
		feature(value+"32_BIT_ONLY", vuid+vuidOf32Bit, "the 32-bit mode differs from another width's", value+"ALL"),
		feature(value+"ALL", vuid+vuidOfAll, "the 16 and 64-bit modes differ"),
	}
}

type modesByWidth map[uint32]spv.ExecutionMode

func checkFloatControls(c *collector) {
	denorms, rounding := modesByWidth{}, modesByWidth{}
	for _, m := range c.entry.Modes {
		if m.Arguments.Len() == 0 {
			continue
		}
		width := m.Arguments.At(0).Word()
		c.feature(floatControls[floatControl{m.Mode, width}], c.byMode(m.Mode))
		switch m.Mode {
		case spv.ExecutionModeDenormPreserve, spv.ExecutionModeDenormFlushToZero:
			denorms[width] = m.Mode
		case spv.ExecutionModeRoundingModeRTE, spv.ExecutionModeRoundingModeRTZ:
			rounding[width] = m.Mode
		case spv.ExecutionModeFPFastMathDefault:
			checkFastMathDefault(c, m)
		}
	}
	checkIndependence(c, denormIndependence, denorms)
	checkIndependence(c, roundingIndependence, rounding)
}

func checkIndependence(c *collector, of independence, modes modesByWidth) {
	differ := func(a, b uint32) bool {
		first, hasFirst := modes[a]
		second, hasSecond := modes[b]
		return hasFirst && hasSecond && first != second
	}
	switch {
	case len(modes) < 2:
	case differ(16, 64):
		c.feature(of.ofAll, c.byMode(modes[16]))
	case differ(32, 16) || differ(32, 64):
		c.feature(of.of32Bit, c.byMode(modes[32]))
	}
}

func checkFastMathDefault(c *collector, m reflect.Mode) {
	target, _ := m.Arguments.Named("Target Type")
	operand, _ := m.Arguments.Named("Fast-Math Mode")
	flags := spv.FPFastMathMode(c.Constant(operand.ID()).Count().V)
	if t := c.Type(target.ID()); t != nil {
		checkFastMath(c, t, flags, c.byMode(m.Mode).because(m.Mode.String()))
	}
}

func checkFastMathDecorations(c *collector) {
	for i := range c.Decorations {
		d := &c.Decorations[i]
		if d.Kind != spv.DecorationFPFastMathMode || c.Def(d.Target()) == nil {
			continue
		}
		def, flags := c.Def(d.Target()), spv.FPFastMathMode(d.Arguments.At(0).Word())
		for op := range def.Operands().All() {
			if op.Kind().IsID() {
				checkFastMath(c, c.ValueType(op.ID()), flags, byInstruction(def).because("with FPFastMathMode"))
			}
		}
	}
}

// checkFastMath asks for signed zeros, infinities and NaNs to be kept unless the flags give up all three.
func checkFastMath(c *collector, t *reflect.Type, flags spv.FPFastMathMode, e evidence) {
	const givenUp = spv.FPFastMathModeNSZ | spv.FPFastMathModeNotInf | spv.FPFastMathModeNotNaN
	number := t.Component().Number
	if number.Float && flags&givenUp != givenUp && flags&spv.FPFastMathModeFast == 0 {
		c.feature(floatControls[floatControl{spv.ExecutionModeSignedZeroInfNanPreserve, number.Width}], e)
	}
}
