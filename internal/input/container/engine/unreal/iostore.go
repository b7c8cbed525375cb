package unreal

import "github.com/spvdb/spvdb/internal/input/container/unpack"

// IoStore is the table of contents of Unreal 5's container. Its shaders are in groups that Oodle compresses.
type IoStore struct{}

const withoutIoStore = "package with bUseIoStore=False, or check the cooked .ushaderbytecode files"

func (IoStore) Name() string { return "iostore" }

func (IoStore) Matches(e *unpack.Entry) bool {
	return e.StartsWithWord("-==--==--==--==-") || e.StartsWith("-==--==--==--==-") && e.HasExtension(".utoc")
}

func (IoStore) Read(*unpack.Finder, *unpack.Entry) error {
	return unpack.Unreadablef("this is an Unreal IoStore container, which spvdb does not open; %s", withoutIoStore)
}
