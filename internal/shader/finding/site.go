package finding

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/needs"
)

// Site is the part of a finding that is one module's or one pipeline's own.
type Site struct {
	Entry    string
	Pipeline string
	Detail   string // adds to what the problem says that the shader does
	Place
	Origin *Origin
	// Witness is a case in which a hazard happens, such as two local ids and the inputs that part them.
	Witness string
	// Identity tells apart the findings of one rule and subject in a file, in a way that lasts
	// through edits elsewhere in it. Baselines and fingerprints hold it.
	Identity string
	// Change names the one change to the file that removes this finding, and maybe others.
	Change string
	Remedy needs.Remedy // zero where no change to the shader is known to help
	Advice string       // how to make the change, where Remedy does not say
}

// Place is an instruction, and where it is in the source as far as the module says.
type Place struct {
	Position   maybe.Int
	Function   string // its name in the source; "" outside functions, and an id such as %12 for one with none
	SourceFile string
	SourceLine int // 0 when unknown
	SourceText string
}

// Origin is a second place that explains a finding, such as the branch that diverges.
type Origin struct {
	Place
	Text string
}
