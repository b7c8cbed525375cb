// Package specialize gives specialization constants the values that a person wrote as text.
package specialize

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// Settings is the values of one run, each for a SpecId or for a constant's name. The zero value and
// nil set nothing. Once all are added, it is safe for concurrent use.
type Settings struct {
	list []setting

	mutex sync.Mutex
	seen  map[string]bool // the ids and names of the constants of every module so far
}

type setting struct{ key, value string }

func (s setting) String() string { return s.key + "=" + s.value }

// Add adds one ID=VALUE or NAME=VALUE.
func (s *Settings) Add(text string) error {
	key, value, _ := strings.Cut(text, "=")
	return s.Set(key, value)
}

// Set adds the value for an id or a name.
func (s *Settings) Set(key, value string) error {
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	if key == "" || value == "" {
		return errors.New("write ID=VALUE or NAME=VALUE, such as 0=64")
	}
	id, err := strconv.ParseUint(key, 10, 32)
	if err == nil {
		key = strconv.FormatUint(id, 10)
	}
	if slices.ContainsFunc(s.list, func(earlier setting) bool { return earlier.key == key }) {
		return fmt.Errorf("specialization constant %s is given a value twice", key)
	}
	s.list = append(s.list, setting{key, value})
	return nil
}

// Empty reports whether there is nothing to set.
func (s *Settings) Empty() bool { return s == nil || len(s.list) == 0 }

// ValueError is a setting that does not suit a module. It is the fault of the setting, and its
// text does not name the module.
type ValueError struct{ Setting, Problem string }

func (e *ValueError) Error() string { return e.Setting + ": " + e.Problem }

// Values returns what a pipeline would record for this module, or a [*ValueError].
func (s *Settings) Values(m *reflect.Module) (reflect.Specialization, error) {
	if s.Empty() {
		return nil, nil
	}
	constants := m.SpecConstants()
	s.note(constants)
	values, setBy := reflect.Specialization{}, map[uint32]setting{}
	for _, given := range s.list {
		for _, c := range constants {
			if given.key != c.Name && given.key != c.SpecID.String() {
				continue
			}
			value, err := parse(given.value, c.Type)
			if err != nil {
				return nil, &ValueError{given.String(), fmt.Sprintf("%s is of type %s: %v", c.Label(), c.Type.Text, err)}
			}
			id := uint32(c.SpecID.V)
			if earlier, set := values[id]; set && !bytes.Equal(earlier, value) {
				return nil, conflict(setBy[id], given, c)
			}
			values[id], setBy[id] = value, given
		}
	}
	return values, nil
}

func conflict(first, second setting, c *reflect.Constant) error {
	if first == second {
		return &ValueError{second.String(), fmt.Sprintf("constants of different types share id %v; name one of them", c.SpecID)}
	}
	return &ValueError{second.String(), fmt.Sprintf("%v gives %s another value", first, c.Label())}
}

// Apply returns the unit with the settings that its module has, which is u itself if it has none.
// A value that does not fit, or that leaves an array or workgroup empty, is a [*ValueError].
func (s *Settings) Apply(u *analysis.Unit) (*analysis.Unit, error) {
	if s.Empty() {
		return u, nil
	}
	m, err := u.Reflection()
	if err != nil {
		return nil, err
	}
	values, err := s.Values(m)
	if err != nil {
		return nil, err
	}
	specialized, err := u.Specialize(values)
	if err != nil {
		return nil, &ValueError{s.String(), err.Error()}
	}
	after, err := specialized.Reflection()
	if err != nil {
		return nil, err
	}
	before := m.EmptySizes()
	for _, size := range after.EmptySizes() {
		wasEmpty := slices.ContainsFunc(before, func(old reflect.EmptySize) bool { return old.Problem == size.Problem })
		if !wasEmpty {
			return nil, &ValueError{s.String(), size.Problem}
		}
	}
	return specialized, nil
}

func (s *Settings) String() string {
	texts := make([]string, len(s.list))
	for i, given := range s.list {
		texts[i] = given.String()
	}
	return strings.Join(texts, ", ")
}

func (s *Settings) note(constants []*reflect.Constant) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	for _, c := range constants {
		s.seen[c.SpecID.String()] = true
		if c.Name != "" {
			s.seen[c.Name] = true
		}
	}
}

// Unmatched returns an error if an id or name was in no module. Call it after the last module.
func (s *Settings) Unmatched() error {
	if s.Empty() {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var unmatched []error
	for _, given := range s.list {
		if !s.seen[given.key] {
			unmatched = append(unmatched, fmt.Errorf("no module has a specialization constant %s%s", given.key, s.hint(given.key)))
		}
	}
	return errors.Join(unmatched...)
}

func (s *Settings) hint(key string) string {
	const listed = 8
	known := slices.Sorted(maps.Keys(s.seen))
	if len(known) == 0 {
		return ", or any other"
	}
	_, notAnID := strconv.ParseUint(key, 10, 32)
	if hint := suggest.Hint(key, known); hint != "" && notAnID != nil && len(key) > 2 {
		return hint
	}
	return "; there are " + render.Few(known, listed)
}
