package vulkan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// profileFile is a Vulkan Profiles JSON file. Device reports have the same shape.
type profileFile struct {
	Blocks   map[string]block   `json:"capabilities"`
	Profiles map[string]profile `json:"profiles"`
	path     string
}

type profile struct {
	APIVersion string     `json:"api-version"`
	Parents    []string   `json:"profiles"`
	Blocks     []anyBlock `json:"capabilities"`
}

// anyBlock names a required block, or several of which a device has at least one.
type anyBlock []string

func (a *anyBlock) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte("[")) {
		return json.Unmarshal(text, (*[]string)(a))
	}
	*a = make(anyBlock, 1)
	return json.Unmarshal(text, &(*a)[0])
}

type members map[string]json.RawMessage

type block struct {
	Extensions members            `json:"extensions"`
	Features   map[string]members `json:"features"`
	Properties map[string]members `json:"properties"`
}

var errNoProfiles = errors.New(`not a Vulkan profile or device report: it needs "profiles" and "capabilities"`)

func parseProfileFile(path string, data []byte) (*profileFile, error) {
	f := &profileFile{path: path}
	if err := json.Unmarshal(data, f); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("%s:%d: not valid JSON: %w", path, 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(f.Profiles) == 0 || f.Blocks == nil {
		return nil, fmt.Errorf("%s: %w", path, errNoProfiles)
	}
	return f, nil
}

// names lists the file's profiles. For a portability device, vulkaninfo writes a second profile
// that also says what the device lacks; it stands in for the first.
func (f *profileFile) names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.Profiles)), func(name string) bool {
		_, fuller := f.Profiles[name+"_portability_subset"]
		return fuller
	})
}

func parseAPIVersion(text string) (Version, error) {
	const highest = 1<<10 - 1 // the minor version has ten bits
	if parts := strings.Split(text, "."); len(parts) >= 2 && parts[0] == "1" {
		if minor, err := strconv.Atoi(parts[1]); err == nil && minor >= 0 && minor <= highest {
			return Version(minor), nil
		}
	}
	return 0, fmt.Errorf(`"api-version" is %q, not a version such as "1.3.204"`, text)
}

const vendorKey Key = "vendorID"

func (b block) facts() (Facts, error) {
	facts := Facts{}
	for name := range b.Extensions {
		if err := checkSpelling(Key(name)); err != nil {
			return nil, err
		}
		if key := Key(name); key.IsExtension() && shaderRelevant(key) {
			facts[key] = 1
		}
	}
	for _, section := range []map[string]members{b.Features, b.Properties} {
		for structName, values := range section {
			if err := checkSpelling(Key(structName)); err != nil {
				return nil, err
			}
			if err := facts.addMembers(structName, values); err != nil {
				return nil, fmt.Errorf("%s: %w", structName, err)
			}
		}
	}
	return facts, nil
}

func (f Facts) addMembers(structName string, values members) error {
	for name, text := range values {
		key := memberKey(structName, name)
		err := checkSpelling(key)
		if err != nil {
			return err
		}
		var nested members
		switch {
		case slices.Contains([]string{"limits", "features", "properties"}, strings.ToLower(name)):
			if err = json.Unmarshal(text, &nested); err == nil {
				err = f.addMembers(structName, nested)
			}
		case key == vendorKey:
			f[key] = 1
		case shaderRelevant(key):
			err = f.addValue(key, text)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (f Facts) addValue(key Key, text json.RawMessage) error {
	var list []json.RawMessage
	if json.Unmarshal(text, &list) != nil {
		return f.addScalar(key, key, text)
	}
	if list != nil { // null states nothing
		f.add(key, 0)
	}
	for i, item := range list {
		if err := f.addScalar(key, key.WithIndex(i), item); err != nil {
			return err
		}
	}
	return nil
}

// addScalar stores a number under element and a flag under member.
func (f Facts) addScalar(member, element Key, text json.RawMessage) error {
	word := strings.Trim(string(text), `"`) // 64-bit numbers may be quoted
	n, err := strconv.ParseInt(word, 10, 64)
	decimal, decimalErr := strconv.ParseFloat(word, 64)
	switch {
	case word == "true":
		f.add(element, 1)
	case word == "false":
		f.add(element, 0)
	case err == nil || errors.Is(err, strconv.ErrRange):
		f.add(element, n)
	case decimalErr == nil && decimal == math.Trunc(decimal) && math.Abs(decimal) < math.MaxInt64:
		f.add(element, int64(decimal))
	case strings.HasPrefix(word, "VK_") && word != "VK_TRUE" && word != "VK_FALSE":
		f.add(member, 0)
		f.add(member.WithFlag(word), 1) // VK_SHADER_STAGE_ALL, which reports misuse, matches no stage
	default:
		return fmt.Errorf("%s is not true, false, a whole number or a flag name", text)
	}
	return nil
}

// checkSpelling refuses a known name in another letter case, which would otherwise state nothing.
// Names that are simply unknown are newer than the tables, and fine.
func checkSpelling(key Key) error {
	if known, ok := knownSpellings()[strings.ToLower(string(key))]; ok && known != key {
		return fmt.Errorf("%q must be spelled %q", key.Name(), known.Name())
	}
	return nil
}

var knownSpellings = sync.OnceValue(func() map[string]Key {
	known := map[string]Key{}
	add := func(key Key) { known[strings.ToLower(string(key))] = key }
	for key := range relevantMembers() {
		add(key)
	}
	for _, s := range deviceStructs {
		add(Key(s.name))
	}
	for _, pair := range aliases {
		add(Key(pair[0]))
	}
	return known
})
