// Package bundle is the file in which spvdb build keeps all the variants of one source, with what
// they were compiled from. It is both the cache and what an ingest reads. Nothing here runs a compiler.
//
// A bundle is [Magic], a line of JSON for its [Origin], one for its variants, and then their modules.
package bundle

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Magic starts a bundle.
const Magic = "spvdb build 1\x00\n"

// Origin is what a bundle was made from. Paths are from the project's folder, with forward slashes.
type Origin struct {
	Source string
	Recipe string // stands for what the policy asked of this source
	Files  []File
}

// Variant is one module, or the reason that there is none.
type Variant struct {
	Name    string             // empty for a source's only variant
	Defines provenance.Defines `json:",omitempty"`
	Key     string             // stands for the compiler and its arguments
	Needs   []int              // of the origin's files
	Size    int64
	Error   string `json:",omitempty"`
}

// Index is all of a bundle but its modules.
type Index struct {
	Origin
	Variants []Variant
}

// longestIndex is well above what the most variants take.
const longestIndex = 256 << 20

var errDamaged = errors.New("its index is not whole")

// ReadIndex also returns the modules, which follow one another in the order of the variants.
func ReadIndex(r io.Reader) (index Index, modules io.Reader, err error) {
	decoder, err := readOrigin(r, &index.Origin)
	if err == nil {
		err = decoder.Decode(&index.Variants)
	}
	isStray := func(need int) bool { return need < 0 || need >= len(index.Files) }
	isWrong := func(v Variant) bool { return v.Size < 0 || slices.ContainsFunc(v.Needs, isStray) }
	if err != nil || len(index.Variants) == 0 || slices.ContainsFunc(index.Variants, isWrong) {
		return Index{}, nil, errDamaged
	}
	rest := bufio.NewReader(io.MultiReader(decoder.Buffered(), r))
	_, err = rest.Discard(len("\n"))
	return index, rest, err
}

func readOrigin(r io.Reader, origin *Origin) (*json.Decoder, error) {
	magic := make([]byte, len(Magic))
	if _, err := io.ReadFull(r, magic); err != nil || string(magic) != Magic {
		return nil, errDamaged
	}
	decoder := json.NewDecoder(io.LimitReader(r, longestIndex))
	return decoder, decoder.Decode(origin)
}

// OriginOf reads no more of a file than that.
func OriginOf(name string) (origin Origin, err error) {
	file, err := os.Open(name)
	if err != nil {
		return origin, err
	}
	defer file.Close()
	_, err = readOrigin(file, &origin)
	return origin, err
}

// Write starts a bundle. The modules have to follow.
func (index Index) Write(w io.Writer) error {
	_, err := io.WriteString(w, Magic)
	encoder := json.NewEncoder(w)
	return errors.Join(err, encoder.Encode(index.Origin), encoder.Encode(index.Variants))
}
