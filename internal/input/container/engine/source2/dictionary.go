package source2

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// dictionaries are the user's. Valve's have no licence that lets spvdb carry them.
type dictionaries struct {
	ids     []uint32
	decoder *zstd.Decoder
}

// CheckDictionary says why a file cannot serve as a dictionary.
func CheckDictionary(filename string) error {
	_, _, err := readDictionary(filename)
	return err
}

func readDictionary(filename string) (content []byte, id uint32, err error) {
	const largest = 16 << 20
	info, err := os.Stat(filename)
	if err != nil {
		return nil, 0, err
	}
	if !fspath.IsFile(info.Mode()) || info.Size() > largest {
		return nil, 0, fmt.Errorf("%s is not a zstd dictionary, which is a file of at most %d MiB", filename, largest>>20)
	}
	if content, err = os.ReadFile(filename); err != nil {
		return nil, 0, err
	}
	dictionary, err := zstd.InspectDictionary(content)
	if err != nil {
		return nil, 0, fmt.Errorf("%s is not a zstd dictionary: %w", filename, err)
	}
	return content, dictionary.ID(), nil
}

func loadDictionaries(filenames []string) (_ *dictionaries, err error) {
	d := &dictionaries{}
	var contents [][]byte
	for _, filename := range filenames {
		content, id, err := readDictionary(filename)
		if err != nil { // not wrapped, or the row would lose the dictionary's name
			return nil, unpack.Unreadablef("it needs a dictionary, and %s; name one with --vcs-dictionary", err.Error())
		}
		contents, d.ids = append(contents, content), append(d.ids, id)
	}
	d.decoder, err = zstd.NewReader(nil,
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(unpack.LargestWindow), zstd.WithDecoderDicts(contents...))
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (d *dictionaries) require(id uint32) error {
	if slices.Contains(d.ids, id) {
		return nil
	}
	return unpack.Unreadablef("it needs Valve's zstd dictionary 0x%08X, which spvdb cannot include; name its file with --vcs-dictionary", id)
}

func (d *dictionaries) open(stored io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(d.decoder), d.decoder.Reset(stored)
}
