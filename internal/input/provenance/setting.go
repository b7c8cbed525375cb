package provenance

import (
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/spvdb/spvdb/internal/base/maybe"
)

// Setting is what one define is in a variant.
type Setting struct {
	Name  string              `json:"name"`
	Value maybe.Value[string] `json:"value"` // unknown where it is not defined
}

// String returns the setting as a command line would give it.
func (s Setting) String() string {
	switch {
	case !s.Value.Known:
		return s.Name + " undefined"
	case s.Value.V == "":
		return s.Name
	}
	return s.Name + "=" + s.Value.V
}

// Setting returns what the define of this name is.
func (d Defines) Setting(name string) Setting {
	value, defined := d[name]
	return Setting{name, maybe.If(value, defined)}
}

// DefineNames returns, in order, the names that any of the variants defines.
func DefineNames(variants []Defines) []string {
	names := map[string]string{}
	for _, defines := range variants {
		maps.Copy(names, defines)
	}
	return slices.Sorted(maps.Keys(names))
}

// Distinguishing returns the settings that all of some variants have, and that not all variants have.
func Distinguishing(some, all []Defines) (settings []Setting) {
	if len(some) == 0 {
		return nil
	}
	for _, name := range DefineNames(all) {
		setting := some[0].Setting(name)
		differs := func(d Defines) bool { return d.Setting(name) != setting }
		if !slices.ContainsFunc(some, differs) && slices.ContainsFunc(all, differs) {
			settings = append(settings, setting)
		}
	}
	return settings
}

// Phrase joins settings as in "FOG=1, SHADOWS=1 and TAPS=8".
func Phrase(settings []Setting) string {
	words := make([]string, len(settings))
	for i, setting := range settings {
		words[i] = setting.String()
	}
	return english.WordSeries(words, "and")
}
