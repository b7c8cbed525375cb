package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

type grammarFile struct {
	Copyright    []string       `json:"copyright"`
	Magic        string         `json:"magic_number"`
	Major        int            `json:"major_version"`
	Minor        int            `json:"minor_version"`
	Version      int            `json:"version"`
	Revision     int            `json:"revision"`
	Classes      []class        `json:"instruction_printing_class"`
	Instructions []*instruction `json:"instructions"`
	Kinds        []*kind        `json:"operand_kinds"`
}

type class struct {
	Tag     string `json:"tag"`
	Heading string `json:"heading"`
}

type availability struct {
	Aliases      []string `json:"aliases"`
	Version      string   `json:"version"`
	LastVersion  string   `json:"lastVersion"`
	Capabilities []string `json:"capabilities"`
	Extensions   []string `json:"extensions"`
	Provisional  bool     `json:"provisional"`
}

type instruction struct {
	Name     string    `json:"opname"`
	Class    string    `json:"class"`
	Opcode   uint32    `json:"opcode"`
	Operands []operand `json:"operands"`
	// Capability is how one OpenCL debug instruction spells "capabilities".
	Capability string `json:"capability"`
	availability
}

type operand struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Quantifier string `json:"quantifier"`
}

type kind struct {
	Category   string       `json:"category"`
	Name       string       `json:"kind"`
	Doc        string       `json:"doc"`
	Bases      []string     `json:"bases"`
	Enumerants []*enumerant `json:"enumerants"`
	set        *extSet      // nil for a kind of the core grammar
}

type enumerant struct {
	Name       string    `json:"enumerant"`
	Value      number    `json:"value"`
	Parameters []operand `json:"parameters"`
	availability
}

// number is written as a JSON number in value enums and as a hex string in masks.
type number uint32

func (n *number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseUint(strings.Trim(string(text), `"`), 0, 32)
	*n = number(value)
	return err
}

type extSet struct {
	name string
	grammarFile
}

type generatorID struct {
	Value  uint16 `xml:"value,attr"`
	Vendor string `xml:"vendor,attr"`
	Tool   string `xml:"tool,attr"`
}

type grammar struct {
	core       grammarFile
	sets       []*extSet
	generators []generatorID
	digest     []byte
}

// importNames gives the OpExtInstImport name of each set, which its grammar does not state.
// A name that ends in a dot is followed by a version number.
var importNames = map[string]string{
	"arm.experimental-ml-operations":           "Arm.ExperimentalMLOperations.",
	"arm.motion-engine.100":                    "Arm.MotionEngine.100",
	"debuginfo":                                "DebugInfo",
	"glsl.std.450":                             "GLSL.std.450",
	"nonsemantic.clspvreflection":              "NonSemantic.ClspvReflection.",
	"nonsemantic.debugbreak":                   "NonSemantic.DebugBreak",
	"nonsemantic.debugprintf":                  "NonSemantic.DebugPrintf",
	"nonsemantic.graph.debuginfo":              "NonSemantic.Graph.DebugInfo.",
	"nonsemantic.shader.debuginfo":             "NonSemantic.Shader.DebugInfo.",
	"nonsemantic.shader.debuginfo.100":         "NonSemantic.Shader.DebugInfo.100",
	"nonsemantic.vkspreflection":               "NonSemantic.VkspReflection.",
	"opencl.debuginfo.100":                     "OpenCL.DebugInfo.100",
	"opencl.std.100":                           "OpenCL.std",
	"spv-amd-gcn-shader":                       "SPV_AMD_gcn_shader",
	"spv-amd-shader-ballot":                    "SPV_AMD_shader_ballot",
	"spv-amd-shader-explicit-vertex-parameter": "SPV_AMD_shader_explicit_vertex_parameter",
	"spv-amd-shader-trinary-minmax":            "SPV_AMD_shader_trinary_minmax",
	"tosa.001000.1":                            "TOSA.001000.1",
}

func load(folder string) (*grammar, error) {
	g := &grammar{}
	if err := g.readJSON(filepath.Join(folder, "spirv.core.grammar.json"), &g.core); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		stem, ok := strings.CutPrefix(strings.TrimSuffix(entry.Name(), ".grammar.json"), "extinst.")
		if !ok {
			continue
		}
		set := &extSet{name: importNames[stem]}
		if set.name == "" {
			return nil, fmt.Errorf("%s: add the set's import name to importNames", entry.Name())
		}
		if err := g.readJSON(filepath.Join(folder, entry.Name()), &set.grammarFile); err != nil {
			return nil, err
		}
		for _, k := range set.Kinds {
			k.set = set
		}
		g.sets = append(g.sets, set)
	}
	return g, g.readGenerators(filepath.Join(folder, "spir-v.xml"))
}

func (g *grammar) read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	sum := sha256.Sum256(append(g.digest, data...))
	g.digest = sum[:]
	return data, err
}

func (g *grammar) readJSON(path string, into *grammarFile) error {
	data, err := g.read(path)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	slices.SortFunc(into.Instructions, func(a, b *instruction) int { return cmp.Compare(a.Opcode, b.Opcode) })
	for _, in := range into.Instructions {
		if in.Capability != "" {
			in.Capabilities = append(in.Capabilities, in.Capability)
		}
	}
	for _, k := range into.Kinds {
		slices.SortFunc(k.Enumerants, func(a, b *enumerant) int { return cmp.Compare(a.Value, b.Value) })
	}
	return nil
}

func (g *grammar) readGenerators(path string) error {
	data, err := g.read(path)
	if err != nil {
		return err
	}
	var registry struct {
		IDs []generatorID `xml:"ids>id"`
	}
	if err := xml.Unmarshal(data, &registry); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	g.generators = registry.IDs
	return nil
}

// kinds lists the core kinds, then those of each extended set.
func (g *grammar) kinds() []*kind {
	all := slices.Clone(g.core.Kinds)
	for _, set := range g.sets {
		all = append(all, set.Kinds...)
	}
	return all
}

// kind resolves a name as an instruction of set sees it: the set's own kinds hide the core ones.
func (g *grammar) kind(name string, set *extSet) *kind {
	candidates := g.core.Kinds
	if set != nil {
		candidates = slices.Concat(set.Kinds, candidates)
	}
	for _, k := range candidates {
		if k.Name == name {
			return k
		}
	}
	return nil
}
