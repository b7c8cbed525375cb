package audit_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/audit"
	"github.com/spvdb/spvdb/internal/testkit/audittest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// recipe describes a pipeline both for create_pipeline.c, which lists the settings, and for an archive.
type recipe struct {
	settings string
	stages   []stageCode
}

type stageCode struct {
	bit  int
	code []byte
}

func (r recipe) arguments(t *testing.T) []string {
	args, dir := strings.Fields(r.settings), t.TempDir()
	for i, s := range r.stages {
		name := fmt.Sprint(i, ".spv")
		spvtest.Files{name: s.code}.Write(t, dir)
		args = append(args, fmt.Sprintf("stage=%d,%s", s.bit, filepath.Join(dir, name)))
	}
	return args
}

// each returns the numbers of each setting of this name.
func (r recipe) each(name string) (lists [][]uint32) {
	for setting := range strings.FieldsSeq(r.settings) {
		if text, found := strings.CutPrefix(setting, name+"="); found {
			var list []uint32
			for word := range strings.SplitSeq(text, ",") {
				n, _ := strconv.Atoi(word)
				list = append(list, uint32(n))
			}
			lists = append(lists, list)
		}
	}
	return lists
}

func (r recipe) number(name string, otherwise uint32) uint32 {
	if lists := r.each(name); lists != nil {
		return lists[0][0]
	}
	return otherwise
}

type object = map[string]any

func (r recipe) archive(t *testing.T) []byte {
	entries := []foz.Entry{
		entryOf(t, 2, "setLayouts", r.setLayout()),
		foz.Layout(1, slices.Repeat([]int{1}, int(r.number("sets", 1)))),
	}
	var stages []object
	for i, s := range r.stages {
		entries = append(entries, foz.Module(1+i, s.code))
		stages = append(stages, object{"stage": s.bit, "module": foz.Name(1 + i), "name": "main"})
	}
	stages[0]["flags"] = r.number("firstStage.flags", 0)
	if size := r.number("firstStage.requiredSubgroupSize", 0); size != 0 {
		stages[0]["pNext"] = []object{{"sType": 1000225001, "requiredSubgroupSize": size}}
	}
	record := object{"layout": foz.Name(1), "stages": stages}
	switch first := r.stages[0].bit; {
	case first == stageBits["GLCompute"]:
		record = object{"layout": foz.Name(1), "stage": stages[0]}
		entries = append(entries, entryOf(t, 7, "computePipelines", record))
	case first >= stageBits["RayGenerationKHR"]:
		var groups []object
		for _, g := range r.each("group") {
			groups = append(groups,
				object{"type": g[0], "generalShader": g[1], "closestHitShader": g[2], "anyHitShader": g[3], "intersectionShader": g[4]})
		}
		record["groups"] = groups
		entries = append(entries, entryOf(t, 9, "raytracingPipelines", record))
	default:
		r.addGraphicsState(record)
		entries = append(entries, entryOf(t, 6, "graphicsPipelines", record))
	}
	return foz.Archive(entries...)
}

func entryOf(t *testing.T, tag int, key string, record object) foz.Entry {
	text, err := json.Marshal(object{"version": 6, key: object{foz.Name(1): record}})
	require.NoError(t, err)
	return foz.Raw(tag, 1, string(text))
}

func (r recipe) setLayout() object {
	var bindings []object
	var flags []uint32
	for _, b := range r.each("binding") {
		bindings = append(bindings, object{"binding": b[0], "descriptorType": b[1], "descriptorCount": b[2], "stageFlags": b[3]})
		flags = append(flags, b[4])
	}
	return object{"flags": r.number("setFlags", 0), "bindings": bindings, "pNext": []object{{"sType": 1000161000, "bindingFlags": flags}}}
}

func (r recipe) addGraphicsState(record object) {
	topology := 3
	if slices.ContainsFunc(r.stages, func(s stageCode) bool { return s.bit == stageBits["TessellationControl"] }) {
		topology = 10
	}
	states := map[string]object{
		"inputAssemblyState": {"topology": topology}, "rasterizationState": {"lineWidth": 1}, "tessellationState": {"patchControlPoints": 3},
		"viewportState": {}, "multisampleState": {}, "colorBlendState": {}, "firstAttachment": {},
		"depthStencilState": {"front": object{"reference": r.number("frontReference", 0)}},
		"vertexInputState": {
			"bindings":   []object{{"stride": r.number("stride", 16)}},
			"attributes": slices.Repeat([]object{{"format": r.number("format", 0)}}, len(r.each("format"))),
			"pNext":      []object{{"sType": 1000190001, "vertexBindingDivisors": []object{{"divisor": r.number("divisor", 1)}}}},
		},
	}
	for setting := range strings.FieldsSeq(r.settings) {
		path, value, _ := strings.Cut(setting, "=")
		if state, member, _ := strings.Cut(path, "."); states[state] != nil {
			states[state][member] = json.Number(value)
		}
	}
	attachments := slices.Repeat([]object{{}}, int(r.number("attachments", 1)))
	attachments[0] = states["firstAttachment"]
	states["colorBlendState"]["attachments"] = attachments
	for name, state := range states {
		record[name] = state
	}
	record["dynamicState"] = object{"dynamicState": slices.Concat(r.each("dynamic")...)}
	if r.each("viewMask") == nil {
		record["renderPass"] = foz.Name(1)
	} else {
		record["pNext"] = []object{{"sType": 1000044002, "viewMask": r.number("viewMask", 0)}}
	}
}

// audit returns the VUIDs of the findings, and apart from them those of the errors.
func (r recipe) audit(t *testing.T, profile string) (all, errors []string) {
	db := dbtest.Of(t, spvtest.Files{"game.foz": r.archive(t)})
	for _, f := range audittest.Run(t, db.Open(), profile).Findings {
		all = append(all, cmp.Or(f.VUID, f.Rule))
		if string(f.Severity) == string(audit.Error) {
			errors = append(errors, f.VUID)
		}
	}
	return all, errors
}

func hasRule(vuids []string, number string) bool {
	return slices.ContainsFunc(vuids, func(vuid string) bool { return strings.HasSuffix(vuid, "-"+number) })
}

// standIn is a profile with lavapipe's subgroups, on which the case's feature is on or off.
func (c stateCase) standIn(t *testing.T, isOn bool) string {
	device := capabilities{
		Extensions: map[string]int{"VK_KHR_portability_subset": 1},
		Features: map[string]map[string]bool{
			"VkPhysicalDeviceFeatures":         {"shaderTessellationAndGeometryPointSize": true},
			"VkPhysicalDeviceVulkan14Features": {"maintenance5": !slices.Contains(c.without, "maintenance5")},
		},
		Properties: json.RawMessage(`{"VkPhysicalDeviceVulkan11Properties": {"subgroupSize": 8}, "VkPhysicalDeviceVulkan13Properties":
			{"minSubgroupSize": 8, "maxSubgroupSize": 8, "requiredSubgroupSizeStages": ["VK_SHADER_STAGE_FRAGMENT_BIT", "VK_SHADER_STAGE_COMPUTE_BIT"]}}`),
	}
	for _, name := range append([]string{c.needs}, c.beside...) {
		if name == "" {
			continue
		}
		key, found := vulkan.FindMember(name)
		require.True(t, found, name)
		place, _ := vulkan.Locate(vulkan.Latest, key)
		if device.Features[place.Struct] == nil {
			device.Features[place.Struct] = map[string]bool{}
		}
		device.Features[place.Struct][name] = isOn || name != c.needs
	}
	return writeProfile(t, cmp.Or(c.minor, 4), device)
}

func TestEachPipelineRuleHasAFaultyAndACorrectCase(t *testing.T) {
	for _, c := range stateCases() {
		t.Run(c.rule, func(t *testing.T) {
			t.Parallel()
			found, _ := c.good.audit(t, c.standIn(t, true))
			assert.False(t, hasRule(found, c.rule), "the correct case has %v", found)
			found, errors := c.bad.audit(t, c.standIn(t, false))
			assert.True(t, hasRule(found, c.rule), "the faulty case has %v", found)
			assert.Equal(t, !c.warns, hasRule(errors, c.rule))
		})
	}
}

func TestRecordedPipelinesAgreeWithTheValidationLayer(t *testing.T) {
	l := startLavapipe(t)
	for _, c := range stateCases() {
		if c.beyondLavapipe {
			continue
		}
		t.Run(c.rule, func(t *testing.T) {
			t.Parallel()
			d := device{minor: cmp.Or(c.minor, 4), with: c.with, without: c.without}
			raised, messages := l.createWith(t, d, c.good.arguments(t))
			assert.Empty(t, raised, "the layer refuses the correct case: %s", messages)
			_, errors := c.good.audit(t, l.profile(t, d))
			assert.Empty(t, errors, "the audit refuses the correct case")

			d.without = slices.Concat(d.without, strings.Fields(c.needs), c.dependents)
			found, _ := c.bad.audit(t, l.profile(t, d))
			assert.True(t, hasRule(found, c.rule), "the audit finds %v", found)
			if !c.beyondLayer {
				raised, messages = l.createWith(t, d, c.bad.arguments(t))
				assert.True(t, hasRule(raised, cmp.Or(c.layerRaises, c.rule)), "the layer raises %v: %s", raised, messages)
			}
		})
	}
}
