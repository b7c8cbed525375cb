package columnar

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const rowsPerPage = 16 << 10

var compression = &zstd.Codec{Level: zstd.SpeedFastest}

// Column is one column of the row group being written. Each value is kept as its index in a dictionary.
type Column struct {
	Field
	dictionary dictionary

	// The page being filled.
	defined []byte  // for each row, 0 if it is NULL and else 1
	indexes []int32 // for each row that is not NULL

	// The pages before it.
	pages     pages
	pagedRows int64
	nulls     int64
}

// AddNull adds NULL to a column of any type.
func (c *Column) AddNull() { c.defined = append(c.defined, 0) }

// AddInt64 adds a value to a column of that type.
func (c *Column) AddInt64(n int64) { c.add(c.dictionary.ofNumber(uint64(n))) }

// AddDouble adds a value to a column of that type.
func (c *Column) AddDouble(f float64) { c.add(c.dictionary.ofNumber(math.Float64bits(f))) }

// AddText adds a value to a column of that type.
func (c *Column) AddText(s string) { c.add(c.dictionary.ofText(s)) }

// RepeatText is [Column.AddText] for many rows.
func (c *Column) RepeatText(s string, rows int) {
	index := c.dictionary.ofText(s)
	defined, indexes := c.defined, c.indexes
	for range rows {
		defined, indexes = append(defined, 1), append(indexes, index)
	}
	c.defined, c.indexes = defined, indexes
}

func (c *Column) add(index int32) {
	c.defined = append(c.defined, 1)
	c.indexes = append(c.indexes, index)
}

func (c *Column) rows() int64 { return c.pagedRows + int64(len(c.defined)) }

func (c *Column) memory() int { return len(c.pages.data) + c.dictionary.memory() }

func (c *Column) endPage() error {
	if len(c.defined) == 0 {
		return nil
	}
	levels, err := (&rle.Encoding{BitWidth: 1}).EncodeLevels(make([]byte, 0, len(c.defined)/4), c.defined)
	if err != nil {
		return err
	}
	width := c.indexWidth()
	indexes, err := (&rle.Encoding{BitWidth: width}).EncodeInt32(make([]byte, 0, len(c.indexes)*(width+1)/8), c.indexes)
	if err != nil {
		return err
	}
	levelsLength := binary.LittleEndian.AppendUint32(nil, uint32(len(levels)))
	body := slices.Concat(levelsLength, levels, []byte{byte(width)}, indexes)

	nulls := int64(len(c.defined) - len(c.indexes))
	header := format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues:               int32(len(c.defined)),
		Encoding:                format.RLEDictionary,
		DefinitionLevelEncoding: format.RLE,
		RepetitionLevelEncoding: format.RLE,
		Statistics:              format.Statistics{NullCount: nulls},
	})}
	c.pagedRows += int64(len(c.defined))
	c.nulls += nulls
	c.defined, c.indexes = c.defined[:0], c.indexes[:0]
	return c.pages.add(header, body)
}

// indexWidth is whole bytes, so that rows which repeat are bytes which repeat, and compress.
func (c *Column) indexWidth() int {
	needed := bits.Len32(uint32(c.dictionary.size))
	return max(needed+7, 8) &^ 7
}

// endChunk writes the column's part of a row group, which starts at offset, and empties the column.
func (c *Column) endChunk(offset int64, write func([]byte)) (format.ColumnMetaData, error) {
	if err := c.endPage(); err != nil {
		return format.ColumnMetaData{}, err
	}
	var first pages
	header := format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{
		NumValues: c.dictionary.size,
		Encoding:  format.Plain,
	})}
	if err := first.add(header, c.dictionary.plain); err != nil {
		return format.ColumnMetaData{}, err
	}
	write(first.data)
	write(c.pages.data)

	least, greatest := c.dictionary.bounds(c.Type)
	chunk := format.ColumnMetaData{
		Type:                  physicalTypes[c.Type],
		Encoding:              []format.Encoding{format.Plain, format.RLE, format.RLEDictionary},
		PathInSchema:          []string{c.Name},
		Codec:                 compression.CompressionCodec(),
		NumValues:             c.pagedRows,
		TotalUncompressedSize: first.uncompressed + c.pages.uncompressed,
		TotalCompressedSize:   int64(len(first.data) + len(c.pages.data)),
		DictionaryPageOffset:  offset,
		DataPageOffset:        offset + int64(len(first.data)),
		Statistics:            format.Statistics{NullCount: c.nulls, MinValue: least, MaxValue: greatest},
		EncodingStats: []format.PageEncodingStats{
			{PageType: format.DictionaryPage, Encoding: format.Plain, Count: first.count},
			{PageType: format.DataPage, Encoding: format.RLEDictionary, Count: c.pages.count},
		},
	}
	c.dictionary.reset()
	c.pages, c.pagedRows, c.nulls = pages{}, 0, 0
	return chunk, nil
}

// pages is compressed pages, each after its header.
type pages struct {
	data         []byte
	count        int32
	uncompressed int64
}

func (p *pages) add(header format.PageHeader, body []byte) error {
	compressed, err := compression.Encode(nil, body)
	if err != nil {
		return err
	}
	header.UncompressedPageSize = int32(len(body))
	header.CompressedPageSize = int32(len(compressed))
	header.CRC = int32(crc32.ChecksumIEEE(compressed))
	encoded, err := marshal(&header)
	if err != nil {
		return err
	}
	p.data = append(p.data, encoded...)
	p.data = append(p.data, compressed...)
	p.count++
	p.uncompressed += int64(len(encoded) + len(body))
	return nil
}
