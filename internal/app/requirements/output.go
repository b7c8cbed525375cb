package requirements

import (
	"cmp"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// WriteText writes the requirements for reading, cut to width unless that is 0.
func (r *Requirements) WriteText(w io.Writer, width int) error {
	fmt.Fprintf(w, "Vulkan %s, for %d of %s", r.VulkanVersion, r.VersionShaders, render.Count(r.Files, "shader"))
	counts := []string{"shaders"}
	if r.Pipelines > 0 {
		fmt.Fprintf(w, " and %d of %s", r.VersionPipelines, render.Count(r.Pipelines, "pipeline"))
		counts = append(counts, "pipelines")
	}
	fmt.Fprintln(w)
	for _, section := range []struct {
		title string
		list  []*Requirement
	}{{"extension", r.Extensions}, {"feature or property", r.Features}, {"limit above the minimum", r.Limits}, {"no device can run", r.Impossible}} {
		var rows [][]driver.Value
		detail := "because of"
		for _, q := range section.list {
			row := []driver.Value{q.Name, int64(q.Shaders)}
			if r.Pipelines > 0 {
				row = append(row, int64(q.Pipelines))
			}
			var last driver.Value = strings.Join(q.Because, ", ")
			if q.Value != nil {
				detail, last = "value", *q.Value
			}
			rows = append(rows, append(row, last))
		}
		if rows == nil {
			continue
		}
		fmt.Fprintln(w)
		columns := slices.Concat([]string{section.title}, counts, []string{detail})
		if err := render.All(render.New("table", w, width), columns, rows); err != nil {
			return err
		}
	}
	return nil
}

// object is a JSON object of members that have various types.
type object map[string]json.RawMessage

func encode[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value) // numbers, strings and objects of them always encode
	return text
}

// floorsOf returns what the version guarantees for each element of the vector or extent that l is one of.
func (r *Requirements) floorsOf(l *vulkan.Limit) []int64 {
	floors := make([]int64, 2)
	if vulkan.LimitByKey(l.Key.WithIndex(2)) != nil {
		floors = make([]int64, 3)
	}
	for i := range floors {
		floors[i] = cmp.Or(vulkan.LimitByKey(l.Key.WithIndex(i)), l).Floor(r.api)
	}
	return floors
}

// encodeVector writes two elements as a VkExtent2D.
func encodeVector(elements []int64) json.RawMessage {
	if len(elements) == 2 {
		return encode(map[string]int64{"width": elements[0], "height": elements[1]})
	}
	return encode(elements)
}

// WriteProfile writes the requirements as a Vulkan Profiles file.
func (r *Requirements) WriteProfile(w io.Writer) error {
	extensions, features, properties := map[string]int{}, map[string]object{}, map[string]object{}
	for _, q := range r.Extensions {
		extensions[q.Name] = 1
	}
	flags, vectors := map[string][]string{}, map[string][]int64{}
	for _, q := range slices.Concat(r.Features, r.Limits) {
		section, member, value := properties, q.place.Member, encode(true)
		if q.place.IsFeature() {
			section = features
		}
		switch axis, isVector := q.key.Index(); {
		case isVector:
			if vectors[member] == nil {
				vectors[member] = r.floorsOf(q.limit)
			}
			vectors[member][axis] = *q.Value
			value = encodeVector(vectors[member])
		case q.Value != nil:
			value = encode(*q.Value)
		case strings.Contains(q.key.Flag(), "_BIT_ONLY") || strings.HasSuffix(q.key.Flag(), "_ALL"): // an enum, of which ALL is the better
			if value = encode(q.key.Flag()); strings.HasSuffix(string(section[q.Struct][member]), `_ALL"`) {
				continue
			}
		case q.key.Flag() != "":
			flags[member] = append(flags[member], q.key.Flag())
			value = encode(flags[member])
		}
		if section[q.Struct] == nil {
			section[q.Struct] = object{}
		}
		section[q.Struct][member] = value
	}
	if limits := properties["VkPhysicalDeviceLimits"]; limits != nil {
		delete(properties, "VkPhysicalDeviceLimits")
		properties["VkPhysicalDeviceProperties"] = object{"limits": encode(limits)}
	}
	return render.JSON(w, object{
		"$schema":      encode("https://schema.khronos.org/vulkan/profiles-0.8-latest.json#"),
		"capabilities": encode(object{"shaders": encode(object{"extensions": encode(extensions), "features": encode(features), "properties": encode(properties)})}),
		"profiles": encode(object{"VP_SPVDB_requirements": encode(object{
			"version": encode(1), "api-version": encode(r.VulkanVersion + ".0"), "label": encode("Shader requirements"),
			"description": encode("What the shaders need of a device, as worked out by spvdb."), "capabilities": encode([]string{"shaders"}),
		})}),
	})
}
