package sourcepath

import (
	"path"

	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Family is what the variants of one source in one build share.
type Family struct {
	Label  string
	Source string // from the working directory, or as it was recorded; empty if only defines are known
	Root   string // set only where there is no source to go by
}

// FamilyOf takes a file, and the name of what it was compiled from.
func (s *Finder) FamilyOf(module *provenance.File, source string) Family {
	if source == "" {
		return Family{Label: module.Label, Root: module.Root}
	}
	return Family{Label: module.Label, Source: path.Clean(slashed(s.From(s.Here, module, source)))}
}
