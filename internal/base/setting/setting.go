// Package setting names what a caller can change, for messages that suggest changing it. The
// command line prints each phrase as its flag, and any other program gets words that are true of it.
package setting

// The settings, as they read within a sentence.
const (
	ModuleSize    = "the module size limit"
	ExpandedSize  = "the expanded size limit"
	Nesting       = "the container nesting limit"
	TypeDepth     = "the type depth limit"
	Members       = "the block member limit"
	Database      = "the database option"
	Writable      = "the writable option"
	Rebuild       = "the rebuild option"
	Exclude       = "an exclude pattern"
	AllowStale    = "the option that allows a stale database"
	WriteBaseline = "the option to write the baseline"
	Argument      = "the argument"
)
