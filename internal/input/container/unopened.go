package container

import (
	"path"
	"strings"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// unopened is any format that may hold shaders and that spvdb does not read. It must not pass unseen.
type unopened struct{}

var unopenedKinds = []struct{ magic, what string }{
	{"Rar!\x1a\x07", "a RAR archive"},
	{"MSCF\x00\x00\x00\x00", "a cabinet archive"},
	{"LZIP\x01", "an lzip archive"},
	{"\x89LZO\x00", "an lzop archive"},
	{"\xff\x06\x00\x00sNaPpY", "a Snappy stream"},
	{"xar!\x00\x1c", "a xar archive or macOS installer"},
	{"MSWIM\x00", "a Windows image"},
	{"!<thin>\n", "a thin static library"},
	{"hsqs", "a SquashFS image"},
	{"!<arch>\ndebian-binary", "a Debian package"},
	{"\xed\xab\xee\xdb", "an RPM package"},
}

func notOpened(what string) error {
	return unpack.Unreadablef("this is %s, which spvdb does not open; unpack it first", what)
}

func startsAsCompress(e *unpack.Entry) bool {
	const blockMode, fewestBits, mostBits = 0x80, 9, 16
	if len(e.Head) < 3 || !e.StartsWith("\x1f\x9d") {
		return false
	}
	bits := e.Head[2] &^ blockMode
	return bits >= fewestBits && bits <= mostBits
}

func (unopened) Name() string { return "unopened" }

func (u unopened) Matches(e *unpack.Entry) bool { return u.Read(nil, e) != nil }

func (unopened) Read(_ *unpack.Finder, e *unpack.Entry) error {
	for _, kind := range unopenedKinds {
		if e.StartsWithWord(kind.magic) || e.StartsWith(kind.magic) && len(kind.magic) > 4 {
			return notOpened(kind.what)
		}
	}
	switch {
	case startsAsCompress(e):
		return notOpened("a compress (.Z) archive")
	case e.StartsWithWord("070701", "070702", "070707"):
		return notOpened("a cpio archive")
	case len(e.Head) > 4 && e.Head[0] < unpack.ZstdMagic[0] && unpack.HasPrefix(e.Head[1:], unpack.ZstdMagic[1:]):
		return notOpened("a stream of zstd before version 0.8")
	case e.HasExtension(".br") && unpack.ShouldHoldModules(strings.TrimSuffix(e.Name, path.Ext(e.Name))):
		return notOpened("a Brotli stream")
	case e.StartsWithWord("GDEC"):
		return unpack.Unreadablef("this is a file that Godot has encrypted, so it cannot be checked")
	case e.StartsWith("RSCC") && strings.Contains(e.Name, ".glsl"):
		return unpack.Unreadablef("this is a shader in a compressed Godot resource, which spvdb does not open")
	}
	return nil
}
