// Package container finds SPIR-V modules in the forms that they ship in: plain files, source
// arrays, archives, engines' own formats and executables, nested in any order. The forms are in
// archive, engine and capture, what they share is in unpack, and this package puts them together.
package container

import (
	"github.com/spvdb/spvdb/internal/input/container/archive"
	"github.com/spvdb/spvdb/internal/input/container/capture"
	"github.com/spvdb/spvdb/internal/input/container/engine"
	"github.com/spvdb/spvdb/internal/input/container/engine/source2"
	"github.com/spvdb/spvdb/internal/input/container/engine/unity"
	"github.com/spvdb/spvdb/internal/input/container/engine/unreal"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// allFormats is in the order in which they are tried: those with a magic number come first.
var allFormats = []unpack.Format{
	unity.Pieces{}, // these two know a part by its name, as it may start like anything
	source2.Package{},
	unpack.RawModule{},
	archive.Tar{}, // it starts with a name, which may start like any magic number
	buildBundle{},
	unpack.SMOLVModule{},
	capture.Fossilize{},
	engine.GodotCache{},
	engine.GodotPack{},
	engine.QtResourceFile{},
	capture.GFXR{},
	capture.RenderDoc{},
	unity.Bundle{},
	unreal.IoStore{},
	engine.FilamentMaterial{},
	engine.BgfxShader{},
	archive.Zip{},
	archive.SevenZip{},
	archive.GzipStream,
	archive.ZstdStream,
	archive.XZStream,
	archive.Bzip2Stream,
	archive.LZ4Stream,
	archive.DamagedTar{},
	unopened{},
	unpack.Executable{},
	source2.Shader{},
	unity.SerializedFile{},
	unreal.Library{},
	unreal.Pak{},
	engine.QtShader{},
	engine.QtResource{},
	archive.PackedStream{},
	archive.ZlibStream{},
	archive.LZMAStream{},
	capture.FossilizeJSON{},
	unknownWrapper{},
	unpack.SourceCode{},
}

func init() { unpack.Register(allFormats) }

// What a caller gives to [Read], and gets from it.
type (
	Options   = unpack.Options
	Limits    = unpack.Limits
	Found     = unpack.Found
	Skip      = unpack.Skip
	Record    = unpack.Record
	RecordTag = unpack.RecordTag
)

// The reasons for passing over a file.
const (
	NoModule     = unpack.NoModule
	ShaderSource = unpack.ShaderSource
	Link         = unpack.Link
	Excluded     = unpack.Excluded
)

// The tags of records.
const (
	ApplicationInfo    = unpack.ApplicationInfo
	SetLayout          = unpack.SetLayout
	PipelineLayout     = unpack.PipelineLayout
	RenderPass         = unpack.RenderPass
	GraphicsPipeline   = unpack.GraphicsPipeline
	ComputePipeline    = unpack.ComputePipeline
	RayTracingPipeline = unpack.RayTracingPipeline
)

// Unity is the Container of Unity's shaders.
const Unity = unpack.UnityName

// DefaultLimits is well above real use.
var DefaultLimits = unpack.DefaultLimits

// Read reports what the file holds, and at least one thing. Its only errors are those of deliver.
func Read(filename string, options Options, deliver func(Found) error) error {
	return unpack.ReadFile(filename, options, deliver)
}

// Companions lists the files whose change is a change of this one, such as its other pieces. Some may not exist.
func Companions(filename string) []string { return unpack.Companions(filename) }

// CheckDictionary says why a file cannot be among [Options.Dictionaries].
func CheckDictionary(filename string) error { return source2.CheckDictionary(filename) }

// Diagnose adds the likely cause to the error that parsing data gave, where the bytes tell.
func Diagnose(data []byte, parseErr error) error { return unpack.Diagnose(data, parseErr) }

// SkipByName is the reason for passing over a file that is known to hold no module.
func SkipByName(name string) Skip { return unpack.SkipByName(name) }

// IsEditorLock reports whether a link is one that Emacs makes beside an open file.
func IsEditorLock(name string) bool { return archive.IsEditorLock(name) }
