package update

import (
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/recorded"
	"github.com/spvdb/spvdb/internal/input/scan"
)

// itemOf prepares something that was found for the scan. A record is parsed here, beside the writer.
func (c *change) itemOf(found container.Found) scan.Item[*item] {
	it := &item{Found: found, change: c}
	it.Data = nil
	if recorded.Refers(found.Container) {
		it.unpacked = found.Data
	}
	if found.Record == nil || !recorded.Wanted(found.Record.Tag) {
		return scan.Bytes(it, found.Data)
	}
	it.record, it.Err = recorded.Parse(found.Hash, found.Record)
	return scan.Item[*item]{Key: it, Size: len(found.Record.Payload)}
}

// addRecord stores what an archive says of a pipeline. A damaged record gets a row of files.
func (r *recorder) addRecord(it *item) error {
	if !recorded.Wanted(it.Record.Tag) {
		return nil
	}
	if err := r.identify(it); err != nil {
		return err
	}
	r.digest.AddRecord(it.Found)
	root := r.current.scope.Root
	if it.Err == nil {
		return r.writer.AddRecord(root, r.input.ID, ledger.Record{Member: it.Member, Record: it.record})
	}
	path := it.change.Path + it.Member + "!/" + recorded.Name(it.Record.Tag, it.Hash)
	r.input.Stamp = 0
	r.summary.addUnreadable(r.Events, root.Display(path), it.Err.Error())
	return r.writer.AddFile(root, r.input.ID, ledger.File{Path: path, Container: recorded.Container, Error: it.Err.Error()})
}
