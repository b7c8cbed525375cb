package pipelines

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/db/content"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/link"
	spv "github.com/spvdb/spvdb/spvparse"
)

// constantTypes gives meaning to the bytes that pipelines specialize modules with.
type constantTypes struct {
	shelf    content.Shelf
	jobs     int
	byModule map[int64]map[uint32]constantType
}

type constantType struct {
	bytes  int64
	isBool bool
	number spv.NumberType
}

func newConstantTypes(shelf content.Shelf, jobs int) *constantTypes {
	return &constantTypes{shelf, jobs, map[int64]map[uint32]constantType{}}
}

// learn reads the modules that a page is the first to specialize.
func (c *constantTypes) learn(ctx context.Context, page []Recorded) error {
	var ids []int64
	for _, p := range page {
		for _, s := range p.AllStages() {
			_, known := c.byModule[s.ModuleID]
			if !known && s.ModuleID != 0 && len(s.Specialization.Entries) > 0 {
				c.byModule[s.ModuleID] = nil
				ids = append(ids, s.ModuleID)
			}
		}
	}
	types := scan.Scan[int64, map[uint32]constantType]{Jobs: c.jobs, Work: typesOf}
	for module, err := range types.All(ctx, c.shelf.Of(ids)) {
		if err != nil {
			return err
		}
		if module.Err != nil {
			return fmt.Errorf("stored module %d: %w", module.Key, module.Err)
		}
		c.byModule[module.Key] = module.Value
	}
	return nil
}

func typesOf(u *analysis.Unit) (map[uint32]constantType, error) {
	m, err := u.Reflection()
	if err != nil {
		return nil, err
	}
	types := map[uint32]constantType{}
	for _, c := range m.SpecConstants() {
		types[uint32(c.SpecID.V)] = constantType{c.Type.Packed.V, c.Type.Opcode == spv.OpTypeBool, c.Type.Number}
	}
	return types, nil
}

// json returns a stage's values by id, or "" when it has none.
func (c *constantTypes) json(s *link.Stage) string {
	if len(s.Specialization.Entries) == 0 {
		return ""
	}
	values := s.Specialization.Values()
	var members []string
	for _, id := range slices.Sorted(maps.Keys(values)) {
		members = append(members, fmt.Sprintf(`"%d":%s`, id, c.byModule[s.ModuleID][id].json(values[id])))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// json gives bytes of no known type as an unsigned integer or, past 64 bits, as hex text.
func (t constantType) json(value []byte) string {
	var padded [8]byte
	if len(value) == 0 || len(value) > len(padded) {
		return strconv.Quote(hex.EncodeToString(value))
	}
	copy(padded[:], value)
	bits := binary.LittleEndian.Uint64(padded[:])
	switch {
	case t.bytes != int64(len(value)):
		return strconv.FormatUint(bits, 10)
	case t.isBool:
		return strconv.FormatBool(bits != 0)
	}
	words := []uint32{uint32(bits), uint32(bits >> 32)}
	number := spv.Number{NumberType: t.number, Words: words[:(len(value)+3)/4]}.String()
	if !json.Valid([]byte(number)) { // an infinity, or not a number
		return strconv.Quote(number)
	}
	return number
}
