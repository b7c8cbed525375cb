// Package analysis ties the analyses of one module together, and keeps a fault in any of them
// from reaching beyond that module.
package analysis

import (
	"crypto/sha256"
	"sync"

	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/source"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
	"github.com/spvdb/spvdb/spvparse"
)

// Hash is the SHA-256 of a module's bytes.
type Hash = [sha256.Size]byte

// Unit is one module with its analyses. Each runs at its first use, once, and may fail.
// A Unit is not safe for concurrent use.
type Unit struct {
	*spvparse.Module
	Bytes []byte

	memory *memory
	hash   *Hash
	limits *reflect.Limits // nil for a module that was accepted before
	given  reflect.Specialization

	reflection     lazy[*reflect.Module]
	capabilityUses lazy[[]needs.CapabilityUse]
	needs          lazy[[]needs.Need]
	flow           flowAnalyses
	source         lazy[*source.Map]
	symbolicRun    lazy[*symbolic.Results]
	hazards        lazy[[]lint.Hazard]
}

// memory is the bulk of what a unit allocates, which one module can leave to the next.
type memory struct {
	parsed    spvparse.Module
	reflected reflect.Module
}

var released = sync.Pool{New: func() any { return new(memory) }}

// Open parses a module that [Accept] has accepted before, under whatever limits.
func Open(data []byte) (*Unit, error) {
	return Guard("parsing", func() (*Unit, error) {
		m := released.Get().(*memory)
		if err := m.parsed.Reparse(data); err != nil {
			return nil, err
		}
		return &Unit{Module: &m.parsed, Bytes: data, memory: m}, nil
	})
}

// Release lets another unit have this one's memory. Of all that came from the unit, only strings,
// numbers and its Bytes may be used afterwards.
func (u *Unit) Release() {
	released.Put(u.memory)
	*u = Unit{}
}

// Accept parses a module that is new to spvdb, and refuses one that is past the limits.
func Accept(data []byte, limits reflect.Limits) (*Unit, error) {
	u, err := Open(data)
	if err != nil {
		return nil, err
	}
	u.limits = &limits
	if _, err := u.Reflection(); err != nil {
		return nil, err
	}
	return u, nil
}

// KnowHash spares hashing the bytes a second time.
func (u *Unit) KnowHash(hash Hash) { u.hash = &hash }

// Hash returns the hash of the bytes.
func (u *Unit) Hash() Hash {
	if u.hash == nil {
		u.KnowHash(sha256.Sum256(u.Bytes))
	}
	return *u.hash
}

// Reflection returns what the module declares and uses.
func (u *Unit) Reflection() (*reflect.Module, error) {
	return u.reflection.get("reflection", func() (*reflect.Module, error) {
		m := &u.memory.reflected
		if u.limits == nil {
			return m.ReflectAccepted(u.Module, u.given), nil
		}
		if err := m.Reflect(u.Module, *u.limits); err != nil {
			return nil, err
		}
		return m, nil
	})
}

// CapabilityUses returns the first use of each capability that the code needs.
func (u *Unit) CapabilityUses() ([]needs.CapabilityUse, error) {
	return u.capabilityUses.get("the search for capabilities", func() ([]needs.CapabilityUse, error) {
		m, err := u.Reflection()
		if err != nil {
			return nil, err
		}
		return needs.CapabilityUses(m), nil
	})
}

// Needs returns what the module asks of a device.
func (u *Unit) Needs() ([]needs.Need, error) {
	return u.needs.get("the search for device needs", func() ([]needs.Need, error) {
		m, err := u.Reflection()
		if err != nil {
			return nil, err
		}
		uses, err := u.CapabilityUses()
		if err != nil {
			return nil, err
		}
		return needs.Of(m, uses), nil
	})
}
