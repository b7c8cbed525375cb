package needs

import (
	"encoding/binary"
	"errors"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/setting"
)

// A stored need is its kind, a number that says which fields follow, and those fields in this order.
// The common fields come first, so that their flags fit one byte.
const (
	hasSubject = 1 << iota
	hasReason
	hasValue
	hasPosition
	entryChanges // from the previous need
	hasCause     // other than its own
	hasRemedy    // other than a plain rewrite
	hasLine
	fileChanges // from the previous need with a line
	hasVUID
	hasMost
	hasOutputs
	isDefault
)

var plainRewrite = Remedy{Action: Rewrite}

type encoder struct {
	fields []byte
	flags  uint64
}

func (e *encoder) numbers(flag uint64, present bool, values ...int64) {
	if !present {
		return
	}
	e.flags |= flag
	for _, value := range values {
		e.fields = binary.AppendVarint(e.fields, value)
	}
}

func (e *encoder) text(flag uint64, present bool, text string) {
	if present {
		e.numbers(flag, true, int64(len(text)))
		e.fields = append(e.fields, text...)
	}
}

// Encode returns needs in their stored form.
func Encode(list []Need) []byte {
	const typicalBytes = 48
	data := make([]byte, 0, typicalBytes*len(list))
	var e encoder
	var entry, file string
	for i := range list {
		n := &list[i]
		e.fields, e.flags = e.fields[:0], 0
		e.text(hasSubject, n.Subject != "", n.Subject)
		e.text(hasReason, n.Reason != "", n.Reason)
		e.numbers(hasValue, n.Value != 0, n.Value)
		e.numbers(hasPosition, n.Position.Known, n.Position.V)
		e.text(entryChanges, n.Entry != entry, n.Entry)
		e.text(hasCause, n.Cause != n.ownCause(), n.Cause)
		e.numbers(hasRemedy, n.Remedy != plainRewrite, int64(n.Remedy.Action))
		e.text(hasRemedy, n.Remedy != plainRewrite, n.Remedy.how)
		if n.SourceLine != 0 {
			e.numbers(hasLine, true, int64(n.SourceLine))
			e.text(fileChanges, n.SourceFile != file, n.SourceFile)
			file = n.SourceFile
		}
		e.text(hasVUID, n.VUID != "", n.VUID)
		e.numbers(hasMost, n.Most != 0, n.Most)
		e.numbers(hasOutputs, n.Outputs != [4]int64{}, n.Outputs[:]...)
		e.numbers(isDefault, n.IsDefault)
		entry = n.Entry

		data = append(data, byte(n.Kind))
		data = binary.AppendUvarint(data, e.flags)
		data = append(data, e.fields...)
	}
	return data
}

var errDamaged = errors.New("its stored audit facts are damaged; ingest again with " + setting.Rebuild)

type decoder struct {
	data        []byte
	copied      string // all of the data, so that each text is a slice of one allocation
	flags       uint64
	entry, file string
	damaged     bool
}

func (d *decoder) has(flag uint64) bool { return d.flags&flag != 0 }

// advance passes a varint of this size, which is not positive for a bad one.
func (d *decoder) advance(size int) {
	d.damaged = d.damaged || size <= 0
	d.data = d.data[max(size, 0):]
}

func (d *decoder) number(flag uint64) int64 {
	if !d.has(flag) {
		return 0
	}
	value, size := binary.Varint(d.data)
	d.advance(size)
	return value
}

func (d *decoder) text(flag uint64) string {
	size := d.number(flag)
	if size < 0 || size > int64(len(d.data)) {
		d.damaged = true
		return ""
	}
	start := len(d.copied) - len(d.data)
	d.data = d.data[size:]
	return d.copied[start : start+int(size)]
}

func (d *decoder) need() (n Need) {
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
	return n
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

// Decode reverses [Encode].
func Decode(data []byte) ([]Need, error) { return AppendDecoded(nil, data) }

// AppendDecoded is [Decode] for a caller that reuses one list over many modules.
func AppendDecoded(list []Need, data []byte) ([]Need, error) {
	if len(data) == 0 {
		return nil, errDamaged
	}
	d := decoder{data: data, copied: string(data)}
	for len(d.data) > 0 {
		n := d.need()
		if d.damaged || !n.isKnown() {
			return nil, errDamaged
		}
		list = append(list, n)
	}
	return list, nil
}
