package provenance

import (
	"encoding/json"
	"maps"
)

// Stdin is the path of a module that was read from standard input.
const Stdin = "<stdin>"

// Variant says what a module was compiled from. Either part may be unknown, and is then empty.
type Variant struct {
	Source  string  `json:"source,omitempty"`
	Defines Defines `json:"defines,omitempty"`
}

// Defines holds the value of each macro or keyword, by its name.
type Defines map[string]string

// JSON returns an object whose names are in order, so that equal sets have equal text.
func (d Defines) JSON() string {
	if len(d) == 0 {
		return "{}"
	}
	text, _ := json.Marshal(d) // strings always encode
	return string(text)
}

// IsZero reports whether nothing is known.
func (v Variant) IsZero() bool { return v.Source == "" && len(v.Defines) == 0 }

// Over returns what both know. Where they differ, v stands.
func (v Variant) Over(other Variant) Variant {
	if v.Source == "" {
		v.Source = other.Source
	}
	if len(other.Defines) > 0 {
		both := maps.Clone(other.Defines)
		maps.Copy(both, v.Defines)
		v.Defines = both
	}
	return v
}
