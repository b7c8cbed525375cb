package unpack

import (
	"strings"

	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/spvparse"
)

// Format is one way of holding modules. One that can lie inside a binary is [embeddable] too.
type Format interface {
	// Name is the Container of what it holds.
	Name() string
	// Matches tells from the entry's head and name, and is asked of every file: keep it cheap.
	Matches(*Entry) bool
	// Read finds what the entry holds. What it found before an error is kept. The error is taken
	// for damage, unless it is [unreadable].
	Read(*Finder, *Entry) error
}

// formats nest in any order, so each has to reach the others without importing them.
var (
	formats    []Format
	multiparts []Multipart
)

// Register sets the formats, in the order in which they are tried. Call it once, before any reading.
func Register(all []Format) {
	formats = all
	for _, candidate := range all {
		if holder, ok := candidate.(Multipart); ok {
			multiparts = append(multiparts, holder)
		}
	}
}

// Limits bounds what one file can make spvdb read.
type Limits struct {
	ModuleSize int64
	Nesting    int   // containers inside one another
	Expanded   int64 // bytes decompressed from one file
}

// DefaultLimits is well above real use.
var DefaultLimits = Limits{ModuleSize: 256 << 20, Nesting: 8, Expanded: 8 << 30}

// Options adjusts [ReadFile].
type Options struct {
	ScanAll bool // search files of no known form too
	Records bool `json:"-"` // deliver what files say of pipelines too
	// Dictionaries names the files of the zstd dictionaries that Source 2 needs.
	Dictionaries []string `json:",omitempty"`
	Limits
}

// Found is a module, a link, a record, an error or a skipped file. Exactly one of the last five fields is set.
type Found struct {
	Member    string             // to append to the file's path: empty, or such as "!/a/b.spv"
	Container string             // the format that directly holds it
	Hash      string             // Fossilize's name for a module or record, in 16 hex digits, or the name of a variant's pipeline
	Variant   provenance.Variant // what it was compiled from, if its container says
	Data      []byte
	Record    *Record // only with [Options.Records]; Member and Container are then its archive's
	SameAs    string  // the Member found earlier that this is a link to
	Err       error
	Skipped   Skip
}

// Archive returns the Member of the Fossilize archive that holds something with a Hash.
func (f Found) Archive() string {
	if f.Record != nil {
		return f.Member
	}
	return f.Member[:max(0, strings.LastIndex(f.Member, "!/"))]
}

// Linkable reports whether a later SameAs can name this. The rest need not be remembered, and a
// capture can hold millions.
func (f Found) Linkable() bool { return f.Container == TarName }

// The Container of what a tar holds, and of Unity's shaders.
const (
	TarName   = "tar"
	UnityName = "unity"
)

// RecordTag says what an entry of a Fossilize archive describes.
type RecordTag int

// The tags of Fossilize's entries.
const (
	ApplicationInfo    RecordTag = 0
	SetLayout          RecordTag = 2
	PipelineLayout     RecordTag = 3
	ShaderModule       RecordTag = 4
	RenderPass         RecordTag = 5
	GraphicsPipeline   RecordTag = 6
	ComputePipeline    RecordTag = 7
	RayTracingPipeline RecordTag = 9
)

// Record is an entry of a Fossilize archive that is not a module, or the stages of an engine's variant.
type Record struct {
	Tag     RecordTag
	Payload []byte // JSON; nil with Err or Stages
	Stages  []Stage
	Err     error
}

// Stage is a module of a variant. Its Member is the record's, a slash and Module.
type Stage struct {
	Model         spvparse.ExecutionModel
	Module, Entry string
}
