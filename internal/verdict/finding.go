// Package verdict decides which shaders will not run on which targets, and why. It judges needs
// and findings wherever they come from, and knows nothing of SQL.
package verdict

import (
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// Finding is one problem at one site in one file. A large corpus has millions, so the parts are
// shared: a problem among files, and a site among targets.
type Finding struct {
	*provenance.File
	*Problem
	*finding.Site
}

// Problem is what is wrong, in words that hold for any module that has it.
type Problem struct {
	Rule          string
	Own           bool // the rule is a policy's own
	Severity      finding.Severity
	Profile       string // empty when it holds for every target
	Subject       string
	Does          string // what the shader does; after a closing colon, the site says what
	Caveat        string // what that rests on
	Lack          string // what the target lacks
	Actual, Limit maybe.Int
	VUID          string

	api vulkan.Version // of the target
}

// Reason returns what the shader does.
func (f Finding) Reason() string {
	detail := f.Detail
	if f.Does != "" && detail != "" && !strings.HasSuffix(f.Does, ":") {
		detail = "(" + detail + ")"
	}
	return render.Join(", ", render.Join(" ", f.Does, detail), f.Caveat)
}

// Message returns the whole finding as a sentence.
func (f Finding) Message() string {
	text := f.Reason()
	if f.Origin != nil {
		text = render.Join("; ", text, f.Origin.Text)
	}
	text = render.Join("; ", render.Join("; ", text, f.Witness), f.Lack)
	if f.Subject == text {
		return text
	}
	return render.Join(": ", f.Subject, text)
}

// Cause returns a name that is shared by the findings that one change removes, and by no others.
// It is empty for a finding that is not about a shader's content.
func (f Finding) Cause() string {
	if f.Change == "" {
		return ""
	}
	return f.String() + "#" + f.Change
}
