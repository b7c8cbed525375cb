package literals

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
)

// joinedString gathers strings that stand side by side, or that are added to one another.
type joinedString struct {
	open   bool
	name   []byte
	data   []byte
	binary bool // it has a numeric escape
}

func (s *scanner) seeInString(t token) {
	j := &s.joined
	switch {
	case t.kind == quoted:
		if !j.open {
			*j = joinedString{open: true, name: append(j.name[:0], s.names.current...), data: j.data[:0]}
		}
		if int64(len(j.data)) <= s.bounds.Longest {
			j.data = append(j.data, t.text...)
		}
		j.binary = j.binary || t.binary
	case !j.open || t.kind == newline || t.symbol == '+':
	default:
		j.open = false
		s.emit(j.name, j.content())
	}
}

// content returns nil for plain text, unless that is a module in hex or base64.
func (j *joinedString) content() (data []byte) {
	// What decodes before an error is a module that is cut off, and is reported as one.
	switch {
	case j.binary:
		return j.data
	case bytes.HasPrefix(j.data, []byte(hexMagic)):
		data, _ = hex.AppendDecode(nil, bytes.Join(bytes.Fields(j.data), nil))
	case bytes.HasPrefix(j.data, []byte(base64Magic)):
		data, _ = base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(j.data, "=\r\n"))
	}
	return data
}
