package columnar

import (
	"encoding/binary"
	"fmt"
	"os"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// SetNote puts a value into the file's metadata.
func (f *File) SetNote(key, value string) {
	f.metadata.KeyValueMetadata = append(f.metadata.KeyValueMetadata, format.KeyValue{Key: key, Value: value})
}

// ReadNote returns what [File.SetNote] put into a file, or "".
func ReadNote(path, key string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	errDamaged := fmt.Errorf("%s is not a whole Parquet file", path)
	var tail [8]byte // the footer's length, and the magic
	end := info.Size() - int64(len(tail))
	if _, err := file.ReadAt(tail[:], end); err != nil {
		return "", errDamaged
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if string(tail[4:]) != Magic || length > end {
		return "", errDamaged
	}
	footer := make([]byte, length)
	if _, err := file.ReadAt(footer, end-length); err != nil {
		return "", err
	}
	var metadata format.FileMetaData
	if err := thrift.Unmarshal(&thrift.CompactProtocol{}, footer, &metadata); err != nil {
		return "", errDamaged
	}
	for _, note := range metadata.KeyValueMetadata {
		if note.Key == key {
			return note.Value, nil
		}
	}
	return "", nil
}
