package link

import (
	"math/bits"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	spv "github.com/spvdb/spvdb/spvparse"
)

var unwrittenInputRule = &Rule{
	Rule: finding.Rule{
		Name:     "unwritten-input",
		Family:   finding.PipelineRules,
		Severity: finding.Warning,
		Summary:  "A stage reads an input, or a component of one, that the stage before never writes. Its value is undefined",
		Help:     "Write the output, or stop reading the input.",
	},
	check: checkUnwrittenInputs,
}

// handedOn lists the built-ins that have no value unless the stage before writes them.
var handedOn = []spv.BuiltIn{spv.BuiltInPosition, spv.BuiltInPointSize, spv.BuiltInClipDistance, spv.BuiltInCullDistance}

func checkUnwrittenInputs(c *checker) {
	for b := range c.boundaries {
		inputs := &b.to.Shader.inputs
		for i := range inputs.varyings {
			b.checkWritten(&inputs.varyings[i])
		}
		for _, builtIn := range inputs.reached {
			if slices.Contains(handedOn, builtIn) && !b.from.Shader.outputs.reaches(builtIn) {
				c.fault(b.to, "", builtIn.String(), "%v reads it, and %v never writes it", b.to, b.from)
			}
		}
	}
}

// checkWritten leaves a component with no output at all to the rule on interfaces.
func (b boundary) checkWritten(in *varying) {
	var first *cell
	var firstUnwritten uint8
	isPartlyWritten := false
	for i, read := range in.cells {
		if read.used == 0 {
			continue
		}
		var declared, written uint8
		b.from.Shader.outputs.each(func(_ *varying, given cell) {
			if given.location == read.location {
				declared |= given.mask()
				written |= given.used
			}
		})
		isPartlyWritten = isPartlyWritten || written&read.used != 0
		if unwritten := read.used & declared &^ written; unwritten != 0 && first == nil {
			first, firstUnwritten = &in.cells[i], unwritten
		}
	}
	switch {
	case first == nil:
	case !isPartlyWritten:
		b.fault(b.to, "", locationSubject(in.cells[0]), "%v reads %v, and %v never writes it", b.to, in, b.from)
	case !in.isIndexed: // an index may well keep to the part that is written
		b.fault(b.to, "", locationSubject(in.cells[0]), "%v reads %v, and %v never writes component %d of location %d",
			b.to, in, b.from, bits.TrailingZeros8(firstUnwritten), first.location)
	}
}
