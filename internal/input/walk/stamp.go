package walk

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"hash/fnv"
	"io/fs"
	"os"
	"time"

	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/recorded"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// clockTick is the coarsest step of any file system's clock. A file changed more recently than
// this could change again and keep its times, so its stamp is not trusted.
const clockTick = 2 * time.Second

// ReaderVersion rises when a container reader finds more than it did, so that skipped files are read again.
const ReaderVersion = 3

// stamp stands for the size and times of a file and of those that are read with it, and for how it is read.
func stamp(filename string, info fs.FileInfo, s Settings) int64 {
	infos := []fs.FileInfo{info}
	for _, companion := range container.Companions(filename) {
		if info, err := os.Stat(companion); err == nil {
			infos = append(infos, info)
		}
	}
	how := int64(ReaderVersion)
	if s.ScanAll {
		how = -how
	}
	var fields []byte
	for _, info := range infos {
		changed := changeTime(info)
		if time.Since(changed) < clockTick {
			return 0
		}
		for _, field := range []int64{info.Size(), info.ModTime().UnixNano(), changed.UnixNano(), how} {
			fields = binary.LittleEndian.AppendUint64(fields, uint64(field))
		}
	}
	for _, glob := range s.Exclude.Globs { // they reach inside archives
		fields = append(append(fields, glob...), 0)
	}
	if s.Defines != nil {
		ofTable, trusted := tableStamp(s.Defines.Table)
		if !trusted {
			return 0
		}
		fields = fmt.Appendf(fields, "%q %q %d", s.Defines, s.Defines.Base, ofTable)
	}
	h := fnv.New64a()
	h.Write(fields)
	return int64(h.Sum64() | 1)
}

func tableStamp(name string) (ofTable int64, trusted bool) {
	if name == "" {
		return 0, true
	}
	if info, err := os.Stat(name); err == nil {
		ofTable = stamp(name, info, Settings{})
	}
	return ofTable, ofTable != 0
}

// Digest stands for the modules, records and errors found in one file, whatever its times are.
type Digest struct{ state, records hash.Hash }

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
	if v := found.Variant; !v.IsZero() {
		fmt.Fprintf(d.state, "%q%s", v.Source, v.Defines.JSON())
	}
}

// AddRecord takes in a record, if it is of a kind that is stored.
func (d *Digest) AddRecord(found container.Found) {
	record := found.Record
	if !recorded.Wanted(record.Tag) {
		return
	}
	if d.records == nil {
		d.records = sha256.New()
	}
	fmt.Fprintf(d.records, "%q %d %s %d\n", found.Member, record.Tag, found.Hash, len(record.Payload))
	d.records.Write(record.Payload)
}

// Sum returns 0 when nothing was added.
func (d *Digest) Sum() int64 {
	if d.records == nil {
		return sum(d.state)
	}
	return (sum(d.state) ^ sum(d.records)) | 1
}

func sum(state hash.Hash) int64 {
	if state == nil {
		return 0
	}
	return int64(binary.LittleEndian.Uint64(state.Sum(nil)) | 1)
}
