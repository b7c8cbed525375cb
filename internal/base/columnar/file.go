// Package columnar writes flat Parquet files from typed columns. parquet-go supplies the format,
// the encodings and the compression. Its own writer is left out because it takes each value as a
// parquet.Value, which costs several times what all the rest of an export does.
package columnar

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Type is what a column holds, besides NULL.
type Type int

// The types.
const (
	Int64 Type = iota
	Double
	Text
)

var physicalTypes = [...]format.Type{Int64: format.Int64, Double: format.Double, Text: format.ByteArray}

// Field names and types a column.
type Field struct {
	Name string
	Type Type
}

// A row group is held in memory, and ends when it passes either of these.
const (
	rowsPerGroup  = 250_000
	bytesPerGroup = 3 << 20
)

// Magic starts and ends every file.
const Magic = "PAR1"

// File is a Parquet file being written. Add the same number of values to each of its columns, and
// then call [File.EndRows].
type File struct {
	Columns []*Column

	out      *bufio.Writer // keeps the first error, for Flush to report
	offset   int64
	metadata format.FileMetaData
}

// NewFile starts a file.
func NewFile(out io.Writer, name string, fields []Field) *File {
	f := &File{out: bufio.NewWriter(out), metadata: format.FileMetaData{Version: 1, CreatedBy: "spvdb"}}
	root := format.SchemaElement{Name: name, NumChildren: thrift.New(int32(len(fields)))}
	f.metadata.Schema = append(f.metadata.Schema, root)
	for _, field := range fields {
		f.Columns = append(f.Columns, &Column{Field: field})
		f.metadata.Schema = append(f.metadata.Schema, field.schemaElement())
		f.metadata.ColumnOrders = append(f.metadata.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	f.write([]byte(Magic))
	return f
}

func (f Field) schemaElement() format.SchemaElement {
	element := format.SchemaElement{
		Name:           f.Name,
		Type:           thrift.New(physicalTypes[f.Type]),
		RepetitionType: thrift.New(format.Optional),
	}
	switch f.Type {
	case Int64:
		element.ConvertedType = thrift.New(deprecated.Int64)
		element.LogicalType.Value = &format.IntType{BitWidth: 64, IsSigned: true}
	case Text:
		element.ConvertedType = thrift.New(deprecated.UTF8)
		element.LogicalType.Value = &format.StringType{}
	}
	return element
}

func (f *File) write(data []byte) {
	n, _ := f.out.Write(data)
	f.offset += int64(n)
}

// EndRows says that every column has its value for each row so far.
func (f *File) EndRows() error {
	bytes := 0
	for _, c := range f.Columns {
		if len(c.defined) >= rowsPerPage {
			if err := c.endPage(); err != nil {
				return err
			}
		}
		bytes += c.memory()
	}
	if f.Columns[0].rows() < rowsPerGroup && bytes < bytesPerGroup {
		return nil
	}
	return f.endGroup()
}

func (f *File) endGroup() error {
	group := format.RowGroup{NumRows: f.Columns[0].rows(), FileOffset: f.offset, Ordinal: int16(len(f.metadata.RowGroups))}
	if group.NumRows == 0 {
		return nil
	}
	for _, c := range f.Columns {
		if c.rows() != group.NumRows {
			return fmt.Errorf("column %s has %d of %d rows", c.Name, c.rows(), group.NumRows)
		}
		chunk, err := c.endChunk(f.offset, f.write)
		if err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: chunk})
		group.TotalByteSize += chunk.TotalUncompressedSize
		group.TotalCompressedSize += chunk.TotalCompressedSize
	}
	f.metadata.RowGroups = append(f.metadata.RowGroups, group)
	f.metadata.NumRows += group.NumRows
	return f.out.Flush()
}

// Finish writes the rest of the file, and returns the number of its rows.
func (f *File) Finish() (rows int64, err error) {
	if err := f.endGroup(); err != nil {
		return 0, err
	}
	footer, err := marshal(&f.metadata)
	if err != nil {
		return 0, err
	}
	f.write(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))))
	f.write([]byte(Magic))
	return f.metadata.NumRows, f.out.Flush()
}

func marshal[T format.FileMetaData | format.PageHeader](value *T) ([]byte, error) {
	return thrift.Marshal(&thrift.CompactProtocol{}, value)
}
