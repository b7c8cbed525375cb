package analysis

import (
	"maps"

	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// Specialize returns a unit whose instructions and analyses have these values in place of the
// defaults. Its positions, Bytes and Hash are those of u. It is u itself when the module has none
// of the ids. A value whose size is not its constant's is an error.
func (u *Unit) Specialize(values reflect.Specialization) (*Unit, error) {
	m, err := u.Reflection()
	if err != nil {
		return nil, err
	}
	given := reflect.Specialization{}
	for _, c := range m.SpecConstants() {
		id := uint32(c.SpecID.V)
		if value, ok := values[id]; ok {
			given[id] = value
		}
	}
	if len(given) == 0 {
		return u, nil
	}
	data, err := Guard("specialization", func() ([]byte, error) { return m.Specialized(given) })
	if err != nil {
		return nil, err
	}
	specialized, err := Open(data)
	if err != nil {
		return nil, err
	}
	specialized.Bytes, specialized.hash = u.Bytes, u.hash
	specialized.given = reflect.Specialization{}
	maps.Copy(specialized.given, u.given)
	maps.Copy(specialized.given, given)
	return specialized, nil
}
