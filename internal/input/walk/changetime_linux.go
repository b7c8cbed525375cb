package walk

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime is the one time that a build cannot set.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
