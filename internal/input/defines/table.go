package defines

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/csvfile"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// table holds variants by path.
type table map[string]provenance.Variant

func (t table) match(path string) (provenance.Variant, bool) {
	v, listed := t[path]
	return v, listed
}

func column(header csvfile.Row, name string) int {
	return slices.IndexFunc(header.Cells, func(cell string) bool { return strings.EqualFold(cell, name) })
}

func readTable(name string) (matcher, error) {
	file, err := csvfile.Read(name)
	if err != nil {
		return nil, err
	}
	header, rows, err := file.Table(func(row csvfile.Row) bool { return column(row, "path") >= 0 })
	if errors.Is(err, csvfile.ErrNoHeader) {
		return nil, fmt.Errorf("%w with a column named path", err)
	} else if err != nil {
		return nil, err
	}
	t := table{}
	for _, row := range rows {
		if err := t.add(header, row.Cells); err != nil {
			return nil, file.ErrorAt(row, err)
		}
	}
	return t, nil
}

// add takes a row with a column for each define or, as the relation defines has them, a row for one define.
func (t table) add(header csvfile.Row, cells []string) (err error) {
	at, name, value := column(header, "path"), column(header, "name"), column(header, "value")
	if cells[at] == "" {
		return errors.New("it has no path")
	}
	key := path.Clean(strings.ReplaceAll(cells[at], `\`, "/"))
	v, hasOneDefine := t[key], name >= 0 && value >= 0
	if hasOneDefine && cells[name]+cells[value] != "" {
		err = define(&v, cells[name], cells[value])
	}
	for i := 0; i < len(cells) && err == nil; i++ {
		if i != at && (!hasOneDefine || i == column(header, sourceName)) {
			err = set(&v, header.Cells[i], cells[i])
		}
	}
	t[key] = v
	return err
}
