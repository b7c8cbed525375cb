package which

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/shader/canon"
)

// Prefix is the first digits of a hash, in lower case.
type Prefix string

var hexPrefix = pattern.Lazy(`^[0-9a-f]{4,64}$`)

// ParsePrefix takes digits as crash reports print them: in either case, and with or without 0x.
func ParsePrefix(text string) (Prefix, error) {
	digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "0x")
	if !hexPrefix().MatchString(digits) {
		return "", fmt.Errorf("%q is no hash: give from 4 to 64 hex digits", text)
	}
	return Prefix(digits), nil
}

func (p Prefix) fits(kind *canon.Kind) bool { return len(p) <= 2*kind.Size }

func (p Prefix) starts(hash string) bool { return strings.HasPrefix(hash, string(p)) }

func (p Prefix) startsBytes(hash []byte) bool { return p.starts(hex.EncodeToString(hash)) }

// isDecisive reports whether a second hash with these digits is too unlikely to look for: under
// one chance in ten million, among a million modules.
func (p Prefix) isDecisive() bool { return len(p) >= 12 }
