// Package recorded reads what Fossilize archives and engines say of pipelines, and joins the records up.
package recorded

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// Record is a pipeline or a layout, cut down to what spvdb uses. It is stored as it is.
type Record struct {
	Tag  container.RecordTag
	Hash string
	// Library marks a pipeline that others may link in.
	Library bool
	Body    []byte // JSON of a pipeline, a pipelineLayout or a [link.SetLayout]
}

// reference is the hash of another record, or empty for none.
type reference string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *reference) UnmarshalText(text []byte) error {
	*r = reference(strings.ToLower(string(text)))
	if strings.Trim(string(text), "0") == "" {
		*r = ""
	}
	return nil
}

// currentForm rises when more is kept of a pipeline or its layout. The records of format 2 have none.
const currentForm = 1

type pipeline struct {
	Form int `json:",omitempty"`
	// DrawsPoints is all that a record with no form says of its topology.
	DrawsPoints bool        `json:",omitempty"`
	Stages      []stage     `json:",omitempty"`
	Layout      reference   `json:",omitempty"`
	Libraries   []reference `json:",omitempty"`
	// IsVariant marks the stages of an engine's variant. Their modules lie in its folder, and nothing else is known.
	IsVariant bool `json:",omitempty"`
	link.State
}

type stage struct {
	Bit          link.Stages
	Module       reference
	Entry        string
	SubgroupSize uint32          `json:",omitempty"`
	Flags        link.StageFlags `json:",omitempty"`
	link.Specialization
}

type pipelineLayout struct {
	Sets          []reference
	PushConstants []link.Range
}

// Kinds gives the kind of pipeline that each tag holds.
var Kinds = map[container.RecordTag]link.Kind{
	container.GraphicsPipeline:   link.Graphics,
	container.ComputePipeline:    link.Compute,
	container.RayTracingPipeline: link.RayTracing,
}

var nouns = map[container.RecordTag]string{
	container.SetLayout:          "set layout",
	container.PipelineLayout:     "pipeline layout",
	container.GraphicsPipeline:   "graphics pipeline",
	container.ComputePipeline:    "compute pipeline",
	container.RayTracingPipeline: "ray tracing pipeline",
}

// Container is what the files relation calls a Fossilize archive.
const Container = "fossilize"

// Refers reports whether records can refer to a module that this container holds.
func Refers(holder string) bool { return holder == Container || holder == container.Unity }

// Name returns what a record is called within its archive, where a bare hash is a module.
func Name(tag container.RecordTag, hash string) string {
	return strings.ReplaceAll(nouns[tag], " ", "-") + "-" + hash
}

// Wanted reports whether [Parse] takes records with this tag.
func Wanted(tag container.RecordTag) bool { return nouns[tag] != "" }

// Parse reads one entry of an archive. Its error names the kind of record.
func Parse(hash string, entry *container.Record) (Record, error) {
	if entry.Stages != nil {
		return parseVariant(hash, entry)
	}
	r := Record{Tag: entry.Tag, Hash: strings.ToLower(hash)}
	err := entry.Err
	if err == nil {
		err = r.parse(entry.Payload)
	}
	if err != nil {
		return Record{}, fmt.Errorf("the record of this %s is damaged: %w", nouns[r.Tag], err)
	}
	return r, nil
}

func parseVariant(name string, entry *container.Record) (Record, error) {
	p := pipeline{Form: currentForm, IsVariant: true}
	for _, s := range entry.Stages {
		p.Stages = append(p.Stages, stage{Bit: link.StageOf(s.Model), Module: reference(s.Module), Entry: s.Entry})
	}
	body, err := json.Marshal(p)
	return Record{Tag: entry.Tag, Hash: safetext.Valid(name), Body: body}, err
}

// document is a payload. Each of its maps goes from the hash to the record.
type document struct {
	SetLayouts          map[string]*rawSetLayout
	PipelineLayouts     map[string]*rawPipelineLayout
	GraphicsPipelines   map[string]*rawPipeline
	ComputePipelines    map[string]*rawPipeline
	RaytracingPipelines map[string]*rawPipeline
}

func (r *Record) parse(payload []byte) error {
	var d document
	err := json.Unmarshal(payload, &d)
	if err != nil {
		return err
	}
	switch r.Tag {
	case container.SetLayout:
		r.Body, err = encodeOnly(d.SetLayouts, (*rawSetLayout).convert)
	case container.PipelineLayout:
		r.Body, err = encodeOnly(d.PipelineLayouts, (*rawPipelineLayout).convert)
	case container.GraphicsPipeline:
		r.Body, err = encodeOnly(d.GraphicsPipelines, r.convertPipeline)
	case container.ComputePipeline:
		r.Body, err = encodeOnly(d.ComputePipelines, r.convertPipeline)
	default:
		r.Body, err = encodeOnly(d.RaytracingPipelines, r.convertPipeline)
	}
	return err
}

func encodeOnly[Raw, Kept any](records map[string]*Raw, convert func(*Raw) (Kept, error)) ([]byte, error) {
	for _, raw := range records {
		if len(records) > 1 || raw == nil {
			break
		}
		kept, err := convert(raw)
		if err != nil {
			return nil, err
		}
		return json.Marshal(kept)
	}
	return nil, errors.New("it does not describe exactly one")
}

// chain is a pNext chain.
type chain []json.RawMessage

// read decodes the structures that have a target, by their sType.
func (c chain) read(targets map[int64]any) error {
	for _, text := range c {
		var header struct{ SType int64 }
		if err := json.Unmarshal(text, &header); err != nil {
			return err
		}
		if target := targets[header.SType]; target != nil {
			if err := json.Unmarshal(text, target); err != nil {
				return err
			}
		}
	}
	return nil
}
