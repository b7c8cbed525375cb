package needs

import (
	"encoding/binary"
	"errors"

	"github.com/spvdb/spvdb/internal/base/maybe"
)

var errDamaged = errors.New("its stored audit facts are damaged; ingest again with --rebuild")

// fieldReader reads the needs of one module.
type fieldReader struct {
	data        []byte
	copied      string // all of the data, so that each text is a slice of one allocation
	flags       uint64
	entry, file string
	damaged     bool
}

func (d *fieldReader) has(flag uint64) bool { return d.flags&flag != 0 }

// advance passes a varint of this size, which is not positive for a bad one.
func (d *fieldReader) advance(size int) {
	d.damaged = d.damaged || size <= 0
	d.data = d.data[max(size, 0):]
}

func (d *fieldReader) number(flag uint64) int64 {
	if !d.has(flag) {
		return 0
	}
	value, size := binary.Varint(d.data)
	d.advance(size)
	return value
}

func (d *fieldReader) text(flag uint64) string {
	size := d.number(flag)
	if size < 0 || size > int64(len(d.data)) {
		d.damaged = true
		return ""
	}
	start := len(d.copied) - len(d.data)
	d.data = d.data[size:]
	return d.copied[start : start+int(size)]
}

func (d *fieldReader) read(n *Need) {
	n.Kind = Kind(d.data[0])
	d.data = d.data[1:]
	flags, size := binary.Uvarint(d.data)
	d.flags = flags
	d.advance(size)

	n.Subject = d.text(hasSubject)
	n.Reason = d.text(hasReason)
	n.Value = d.number(hasValue)
	n.Position = maybe.If(d.number(hasPosition), d.has(hasPosition))
	if d.has(entryChanges) {
		d.entry = d.text(entryChanges)
	}
	n.Entry = d.entry
	n.Cause = d.text(hasCause)
	if !d.has(hasCause) {
		n.Cause = n.ownCause()
	}
	n.Remedy = plainRewrite
	if d.has(hasRemedy) {
		n.Remedy.Action = Action(d.number(hasRemedy))
		n.Remedy.how = d.text(hasRemedy)
	}
	n.SourceLine = int(d.number(hasLine))
	if d.has(fileChanges) {
		d.file = d.text(fileChanges)
	}
	if d.has(hasLine) {
		n.SourceFile = d.file
	}
	n.VUID = d.text(hasVUID)
	n.Most = d.number(hasMost)
	for i := range n.Outputs {
		n.Outputs[i] = d.number(hasOutputs)
	}
	n.IsDefault = d.has(isDefault)
}

// isKnown reports whether this release has the rule that d names.
func (d Demand) isKnown() bool {
	switch d.Kind {
	case Limit:
		return d.Limit() != nil
	case Feature:
		return d.Feature() != nil
	}
	return d.Kind < kindCount
}

// Decoder decodes one module's needs after another in the same memory.
type Decoder struct{ list []Need }

// Decode reverses [Encode]. The next call writes over the list, but not over its strings.
func (r *Decoder) Decode(data []byte) ([]Need, error) {
	if len(data) == 0 {
		return nil, errDamaged
	}
	d := fieldReader{data: data, copied: string(data)}
	r.list = r.list[:0]
	for len(d.data) > 0 {
		r.list = append(r.list, Need{})
		n := &r.list[len(r.list)-1]
		d.read(n)
		if d.damaged || !n.isKnown() {
			return nil, errDamaged
		}
	}
	return r.list, nil
}
