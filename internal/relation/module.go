package relation

import (
	"crypto/sha256"

	"github.com/spvdb/spvdb/internal/needs"
	"github.com/spvdb/spvdb/internal/reflection"
	"github.com/spvdb/spvdb/spvparse"
)

// Hash is the SHA-256 of a module's bytes.
type Hash = [sha256.Size]byte

// Module is an analysed module: what relations derive their rows from. It is not safe for
// concurrent use.
type Module struct {
	*spvparse.Module
	Bytes []byte

	hash      *Hash
	reflected *reflection.Module
	uses      []needs.CapabilityUse
}

// Analyse parses and reflects a module that is new to spvdb.
func Analyse(data []byte, limits reflection.Limits) (*Module, error) {
	m, err := Reopen(data)
	if err != nil {
		return nil, err
	}
	m.reflected, err = reflection.Reflect(m.Module, limits)
	return m, err
}

// Reopen parses a module that [Analyse] has accepted before. It is reflected only if a relation asks.
func Reopen(data []byte) (*Module, error) {
	parsed, err := spvparse.Parse(data)
	return &Module{Module: parsed, Bytes: data}, err
}

// KnowHash spares hashing the bytes a second time.
func (m *Module) KnowHash(hash Hash) { m.hash = &hash }

// Hash returns the hash of the bytes.
func (m *Module) Hash() Hash {
	if m.hash == nil {
		m.KnowHash(sha256.Sum256(m.Bytes))
	}
	return *m.hash
}

// Reflection returns what the module declares and uses.
func (m *Module) Reflection() *reflection.Module {
	if m.reflected == nil {
		m.reflected = reflection.ReflectAccepted(m.Module)
	}
	return m.reflected
}

// CapabilityUses returns the first use of each capability that the code needs.
func (m *Module) CapabilityUses() []needs.CapabilityUse {
	if m.uses == nil {
		m.uses = needs.CapabilityUses(m.Reflection())
	}
	return m.uses
}

// Needs returns what the module asks of a device.
func (m *Module) Needs() []needs.Need { return needs.Of(m.Reflection(), m.CapabilityUses()) }
