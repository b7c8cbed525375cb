package vulkan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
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

var errEmpty = errors.New("the file is empty: `vulkaninfo --json > FILE` leaves it so, and writes the report to " +
	"VP_VULKANINFO_*.json in the working directory; use that file, or run `vulkaninfo --json -o FILE`")

func parseProfileFile(path string, data []byte) (*profileFile, error) {
	f, err := decodeProfileFile(data)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: not valid JSON: %w", path, line, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.path = path
	return f, nil
}

func decodeProfileFile(data []byte) (*profileFile, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errEmpty
	}
	f := &profileFile{}
	err := json.Unmarshal(data, f)
	switch {
	case f.Blocks == nil && isViewerReport(data):
		return decodeViewerReport(data)
	case err != nil:
		return nil, err
	case len(f.Profiles) == 0 || f.Blocks == nil:
		return nil, errNoProfiles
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
