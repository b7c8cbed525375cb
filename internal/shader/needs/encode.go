package needs

import "encoding/binary"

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
