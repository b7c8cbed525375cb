package unpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/spvparse"
)

// Skip is why a file is passed over.
type Skip string

// The reasons for passing over a file.
const (
	NoModule     Skip = "holds no SPIR-V"
	ShaderSource Skip = "shader source"
	Link         Skip = "a link inside an archive"
	Excluded     Skip = "excluded"
)

func NamedAsZip(name string) bool { return HasExtension(name, ".zip", ".apk", ".aab", ".jar", ".pk3") }

func NamedAsModule(name string) bool { return HasExtension(name, ".spv", ".spirv") }

// ShouldHoldModules reports whether a file's name promises modules, so that failing to read any
// is an error and not a skip.
func ShouldHoldModules(name string) bool {
	return NamedAsModule(name) || NamedAsZip(name) || HasExtension(name,
		".tar", ".tgz", ".gz", ".zst", ".xz", ".txz", ".bz2", ".tbz2", ".lz4", ".7z", ".rar",
		".tzst", ".tbz", ".lzma", ".tlz", ".zlib",
		".foz", ".smolv", ".qsb", ".rcc", ".gfxr", ".filamat",
		".unity3d", ".assets", ".rdc", ".vpk", ".ushaderbytecode", ".utoc")
}

// mayHoldModules is for names that other kinds of file have too.
func mayHoldModules(name string) bool {
	return HasExtension(name, ".cso", ".so", ".dll", ".dylib", ".exe", ".pck", ".pak", ".bin", ".a", ".lib", ".wasm",
		".bundle", ".vcs", ".obb", ".ucas")
}

// AppleDouble starts the ._a.spv that macOS writes beside a.spv.
const AppleDouble = "\x00\x05\x16\x07"

var ErrMisnamed = Unreadablef("named like an archive or shader package, but it does not start like one")

// SkipByName is the reason for passing over a file that is known to hold no module.
func SkipByName(name string) Skip {
	if HasExtension(name, ".vert", ".frag", ".comp", ".geom", ".tesc", ".tese", ".mesh", ".task",
		".rgen", ".rchit", ".rahit", ".rmiss", ".rint", ".rcall", ".glsl", ".hlsl", ".slang", ".wgsl", ".spvasm") {
		return ShaderSource
	}
	return NoModule
}

// nearMiss names the cause when an entry that yielded nothing should have held a module.
// opened says that it was read as some format.
func nearMiss(e *Entry, opened bool) error {
	switch {
	case e.StartsWith("version https://git-lfs.") && (ShouldHoldModules(e.Name) || mayHoldModules(e.Name)):
		return errors.New("this is a Git LFS pointer, not the file itself; run git lfs pull")
	case !ShouldHoldModules(e.Name) || e.StartsWith(AppleDouble) || opened && !NamedAsModule(e.Name):
		return nil
	case len(e.Head) == 0:
		return errors.New("the file is empty")
	case !NamedAsModule(e.Name):
		return ErrMisnamed
	case len(e.Head) < 4:
		return fmt.Errorf("cut off: only %d bytes", len(e.Head))
	case e.StartsWith("DXBC") && bytes.Contains(e.Head, []byte("DXIL")), e.StartsWith("BC\xc0\xde"):
		return errors.New("this is DXIL, not SPIR-V; compile with dxc -spirv")
	case e.StartsWith("DXBC"):
		return errors.New("this is DXBC, not SPIR-V; compile with dxc -spirv")
	case !e.IsText():
		return fmt.Errorf("not SPIR-V: it starts with % x, not the magic number", e.Head[:4])
	}
	text := string(e.Text())
	if strings.Contains(text, "OpCapability") || strings.Contains(text, "; SPIR-V") {
		return errors.New("this is SPIR-V assembly text, not a binary module; assemble it with spirv-as")
	}
	return errors.New("this is text, probably shader source, not a binary module; " +
		"compile it with glslang -V, dxc -spirv or slangc")
}

// Diagnose adds the likely cause to the error that parsing data gave, where the bytes tell.
func Diagnose(data []byte, parseErr error) error {
	const lastWord = 1<<16 | uint32(spvparse.OpFunctionEnd)
	_, malformed := errors.AsType[*spvparse.Error](parseErr)
	if !malformed || spvparse.ByteOrder(data) == nil {
		return parseErr
	}
	// A file that still has its last word was not cut off: bytes came or went in the middle.
	end := spvparse.ByteOrder(data).(binary.AppendByteOrder).AppendUint32(nil, lastWord)
	lf, crlf := bytes.Count(data, []byte("\n")), bytes.Count(data, []byte("\r\n"))
	if bytes.HasSuffix(data, end) && lf > 0 && (crlf == lf || crlf == 0 && len(data)%4 != 0) {
		return fmt.Errorf("damaged by line-ending conversion; mark it binary in .gitattributes and restore it (%w)", parseErr)
	}
	return parseErr
}
