package vulkan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
)

// viewerReport is what the Vulkan Hardware Capability Viewer saves. Its core11, core12 and later
// sections are read apart, so that a new version needs no change here.
type viewerReport struct {
	Features   members
	Properties members
	Extensions []struct{ ExtensionName string }
	Extended   struct{ DeviceFeatures2, DeviceProperties2 []viewerMember }
}

// viewerMember is a member of an extension's struct. The report does not name the struct.
type viewerMember struct {
	Name, Extension  string
	Supported, Value json.RawMessage
}

type viewerDevice struct {
	DeviceName, DisplayName, DriverVersionText, APIVersionText string
	APIVersion                                                 json.RawMessage
	SubgroupProperties                                         members
}

func isViewerReport(data []byte) bool {
	var report struct {
		Properties struct{ APIVersion, APIVersionText json.RawMessage }
	}
	err := json.Unmarshal(data, &report)
	return err == nil && (report.Properties.APIVersion != nil || report.Properties.APIVersionText != nil)
}

// decodeViewerReport returns the report as a file with one profile.
func decodeViewerReport(data []byte) (*profileFile, error) {
	var report viewerReport
	var identity struct{ Properties viewerDevice }
	var sections members
	err := cmp.Or(json.Unmarshal(data, &report), json.Unmarshal(data, &identity), json.Unmarshal(data, &sections))
	if err != nil {
		return nil, err
	}
	device := identity.Properties
	report.Properties[string(vendorKey)] = json.RawMessage("1") // which marks a real device
	b := block{
		Extensions: members{},
		Features:   map[string]members{structPrefix + "Features": report.Features},
		Properties: map[string]members{
			structPrefix + "Properties":         report.Properties,
			structPrefix + "SubgroupProperties": device.SubgroupProperties,
		},
	}
	for _, e := range report.Extensions {
		b.Extensions[e.ExtensionName] = nil
	}
	placeInStructs(b.Features, "Features", report.Extended.DeviceFeatures2)
	placeInStructs(b.Properties, "Properties", report.Extended.DeviceProperties2)
	if err := b.addViewerVersions(sections); err != nil {
		return nil, err
	}
	const only = "device"
	return &profileFile{
		Blocks:   map[string]block{only: b},
		Profiles: map[string]profile{device.name(): {APIVersion: device.version(), Blocks: []anyBlock{{only}}}},
	}, nil
}

func (d viewerDevice) name() string {
	name := cmp.Or(strings.TrimSpace(d.DisplayName), d.DeviceName, "unnamed device")
	return strings.TrimSpace(name + " " + d.DriverVersionText)
}

func (d viewerDevice) version() string {
	packed, isNumber := parseScalar(d.APIVersion)
	if !isNumber {
		return d.APIVersionText
	}
	const majorShift, minorShift, minorMask = 22, 12, 0x3ff
	return fmt.Sprintf("%d.%d", packed>>majorShift, packed>>minorShift&minorMask)
}

var viewerVersion = pattern.Lazy(`^core(1\d)$`)

func (b block) addViewerVersions(sections members) error {
	for name, text := range sections {
		match := viewerVersion().FindStringSubmatch(name)
		if match == nil {
			continue
		}
		var core struct{ Features, Properties members }
		if err := json.Unmarshal(text, &core); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		prefix := structPrefix + "Vulkan" + match[1]
		b.Features[prefix+"Features"], b.Properties[prefix+"Properties"] = core.Features, core.Properties
	}
	return nil
}

// placeInStructs files each member under its extension's struct of this kind. One that is newer than
// the tables bears on no rule, and one with no value states nothing.
func placeInStructs(structs map[string]members, kind string, list []viewerMember) {
	for _, m := range list {
		value := m.Supported
		if value == nil {
			value = m.Value
		}
		i := slices.IndexFunc(deviceStructs, func(s deviceStruct) bool {
			return slices.Contains(s.providers, m.Extension) && strings.Contains(s.name, kind) && slices.Contains(s.members, m.Name)
		})
		if i < 0 || value == nil || string(value) == `""` {
			continue
		}
		name := deviceStructs[i].name
		if structs[name] == nil {
			structs[name] = members{}
		}
		structs[name][m.Name] = value
	}
}
