package needs

import (
	"encoding/binary"
	"errors"

	"github.com/spvdb/spvdb/internal/base/setting"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// A stored need is its kind, a byte that says which fields follow, and those fields.
const (
	hasSubject = 1 << iota
	hasReason
	hasValue
	hasMost
	isDefault
	hasOutputs
	entryChanges // from the previous need
)

// Encode returns needs in their stored form.
func Encode(list []Need) []byte {
	var data []byte
	entry := ""
	for _, n := range list {
		data = append(data, byte(n.Kind), 0)
		flagsAt := len(data) - 1
		flag := func(bit byte, set bool) bool {
			if set {
				data[flagsAt] |= bit
			}
			return set
		}
		text := func(bit byte, set bool, s string) {
			if flag(bit, set) {
				data = append(binary.AppendVarint(data, int64(len(s))), s...)
			}
		}
		numbers := func(bit byte, set bool, values ...int64) {
			for i := 0; flag(bit, set) && i < len(values); i++ {
				data = binary.AppendVarint(data, values[i])
			}
		}
		text(hasSubject, n.Subject != "", n.Subject)
		text(hasReason, n.Reason != "", n.Reason)
		text(entryChanges, n.Entry != entry, n.Entry)
		numbers(hasValue, n.Value != 0, n.Value)
		numbers(hasMost, n.Most != 0, n.Most)
		numbers(hasOutputs, n.Outputs != [4]int64{}, n.Outputs[:]...)
		flag(isDefault, n.IsDefault)
		entry = n.Entry
	}
	return data
}

var errDamaged = errors.New("its stored audit facts are damaged; ingest again with " + setting.Rebuild)

type decoder struct {
	data    []byte
	damaged bool
}

func (d *decoder) number(present bool) int64 {
	if !present {
		return 0
	}
	value, n := binary.Varint(d.data)
	d.data, d.damaged = d.data[max(n, 0):], d.damaged || n <= 0
	return value
}

func (d *decoder) text(present bool) string {
	n := d.number(present)
	if n < 0 || n > int64(len(d.data)) {
		d.damaged = true
		return ""
	}
	text := string(d.data[:n])
	d.data = d.data[n:]
	return text
}

// Decode reverses [Encode].
func Decode(data []byte) (list []Need, err error) {
	d, entry := decoder{data: data}, ""
	for len(d.data) >= 2 && !d.damaged && Kind(d.data[0]) <= Unreflected {
		n, flags := Need{Kind: Kind(d.data[0])}, d.data[1]
		d.data = d.data[2:]
		n.Subject, n.Reason = d.text(flags&hasSubject != 0), d.text(flags&hasReason != 0)
		if flags&entryChanges != 0 {
			entry = d.text(true)
		}
		n.Entry, n.IsDefault = entry, flags&isDefault != 0
		n.Value, n.Most = d.number(flags&hasValue != 0), d.number(flags&hasMost != 0)
		for i := range n.Outputs {
			n.Outputs[i] = d.number(flags&hasOutputs != 0)
		}
		key := vulkan.Key(n.Subject)
		d.damaged = d.damaged || n.Kind == Limit && vulkan.LimitByKey(key) == nil || n.Kind == Feature && vulkan.FeatureByKey(key) == nil
		list = append(list, n)
	}
	if d.damaged || len(d.data) > 0 || len(list) == 0 {
		return nil, errDamaged
	}
	return list, nil
}
