package container

import (
	"path"
	"strings"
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
	{"UnityFS\x00", "a Unity asset bundle"},
	{"RDOC\x00\x00\x00\x00", "a RenderDoc capture"},
}

func notOpened(what string) error {
	return unreadablef("this is %s, which spvdb does not open; unpack it first", what)
}

func startsAsCompress(e *entry) bool {
	const blockMode, fewestBits, mostBits = 0x80, 9, 16
	if len(e.head) < 3 || !e.startsWith("\x1f\x9d") {
		return false
	}
	bits := e.head[2] &^ blockMode
	return bits >= fewestBits && bits <= mostBits
}

func (unopened) name() string { return "unopened" }

func (u unopened) matches(e *entry) bool { return u.read(nil, e) != nil }

func (unopened) read(_ *finder, e *entry) error {
	for _, kind := range unopenedKinds {
		if e.startsWithWord(kind.magic) || e.startsWith(kind.magic) && len(kind.magic) > 4 {
			return notOpened(kind.what)
		}
	}
	switch {
	case startsAsCompress(e):
		return notOpened("a compress (.Z) archive")
	case e.startsWithWord("070701", "070702", "070707"):
		return notOpened("a cpio archive")
	case len(e.head) > 4 && e.head[0] < zstdMagic[0] && hasPrefix(e.head[1:], zstdMagic[1:]):
		return notOpened("a stream of zstd before version 0.8")
	case e.hasExtension(".br") && ShouldHoldModules(strings.TrimSuffix(e.name, path.Ext(e.name))):
		return notOpened("a Brotli stream")
	case e.startsWithWord("GDEC"):
		return unreadablef("this is a file that Godot has encrypted, so it cannot be checked")
	case e.startsWith("RSCC") && strings.Contains(e.name, ".glsl"):
		return unreadablef("this is a shader in a compressed Godot resource, which spvdb does not open")
	}
	return nil
}
