package walk

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"hash/fnv"
	"io/fs"
	"time"

	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// clockTick is the coarsest step of any file system's clock. A file changed more recently than
// this could change again and keep its times, so its stamp is not trusted.
const clockTick = 2 * time.Second

// ReaderVersion rises when a container reader finds more than it did, so that skipped files are read again.
const ReaderVersion = 2

// stamp stands for a file's size and times, and for how it is read.
func stamp(info fs.FileInfo, s Settings) int64 {
	changed := changeTime(info)
	if time.Since(changed) < clockTick {
		return 0
	}
	how := int64(ReaderVersion)
	if s.ScanAll {
		how = -how
	}
	var fields []byte
	for _, field := range []int64{info.Size(), info.ModTime().UnixNano(), changed.UnixNano(), how} {
		fields = binary.LittleEndian.AppendUint64(fields, uint64(field))
	}
	h := fnv.New64a()
	h.Write(fields)
	return int64(h.Sum64() | 1)
}

// Digest stands for the modules and errors found in one file, whatever its times are.
type Digest struct{ state hash.Hash }

// Add takes in a module, link or error. content is the hash of its data, or zero if it has none.
func (d *Digest) Add(found container.Found, content analysis.Hash) {
	if content == (analysis.Hash{}) {
		content = sha256.Sum256(nil)
	}
	if d.state == nil {
		d.state = sha256.New()
	}
	d.state.Write([]byte(found.Member + "\x00" + found.SameAs + "\x00"))
	d.state.Write(content[:])
}

// Sum returns 0 when nothing was added.
func (d *Digest) Sum() int64 {
	if d.state == nil {
		return 0
	}
	return int64(binary.LittleEndian.Uint64(d.state.Sum(nil)) | 1)
}
