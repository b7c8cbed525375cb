package container

import "strings"

// unopened is any format that may hold shaders and that spvdb does not read. It must not pass unseen.
type unopened struct{}

var unopenedKinds = []struct{ magic, what string }{
	{"Rar!\x1a\x07", "a RAR archive"},
	{"MSCF\x00\x00\x00\x00", "a cabinet archive"},
	{"LZIP\x01", "an lzip archive"},
	{"\x1f\x9d\x90", "a compress (.Z) archive"},
	{"hsqs", "a SquashFS image"},
	{"!<arch>\ndebian-binary", "a Debian package"},
	{"\xed\xab\xee\xdb", "an RPM package"},
	{"UnityFS\x00", "a Unity asset bundle"},
	{"RDOC\x00\x00\x00\x00", "a RenderDoc capture"},
}

func (unopened) name() string { return "unopened" }

func (u unopened) matches(e *entry) bool { return u.read(nil, e) != nil }

func (unopened) read(_ *finder, e *entry) error {
	for _, kind := range unopenedKinds {
		if e.startsWithWord(kind.magic) || e.startsWith(kind.magic) && len(kind.magic) > 4 {
			return unreadablef("this is %s, which spvdb does not open; unpack it first", kind.what)
		}
	}
	switch {
	case e.startsWithWord("GDEC"):
		return unreadablef("this is a file that Godot has encrypted, so it cannot be checked")
	case e.startsWith("RSCC") && strings.Contains(e.name, ".glsl"):
		return unreadablef("this is a shader in a compressed Godot resource, which spvdb does not open")
	}
	return nil
}
