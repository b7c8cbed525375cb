package content

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"math"

	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/input/scan"
)

// Shelf reads stored modules as the items of a scan, whose keys are module ids.
type Shelf struct {
	read    sqlite.ValueReader
	listing string
	query   string
}

// NewShelf holds the modules that have a row in the table listing.
func NewShelf(read sqlite.ValueReader, listing string) Shelf {
	return Shelf{read: read, listing: listing}.Where("")
}

// Where returns the shelf of the modules whose row t in the listing meets a condition, if there is one.
func (s Shelf) Where(condition string) Shelf {
	s.query = `SELECT t.module_id, c.packed FROM main.` + s.listing + ` t LEFT JOIN main._content c USING (module_id)
		WHERE t.module_id BETWEEN ? AND ? AND ` + cmp.Or(condition, "true") + ` ORDER BY 1`
	return s
}

// Table holds every module's bytes, even those of one that newer tables show to be malformed.
const Table = "_content"

// A page is large enough that its query costs little.
const (
	pageItems = 128
	pageBytes = 256 << 10
)

// Page returns the first modules with an id from low to high, and no more than most.
func (s Shelf) Page(low, high int64, most int) (page []scan.Item[int64], err error) {
	bytes := 0
	err = s.read(s.query, func(row []driver.Value) bool {
		id, _ := row[0].(int64)
		packed, _ := row[1].([]byte)
		load := func() ([]byte, error) { return unpack(id, packed) }
		item := scan.Item[int64]{Key: id, Size: unpackedSize(packed), Load: load}
		page = append(page, item)
		bytes += item.Size
		return len(page) < most && bytes < pageBytes
	}, low, high)
	return page, err
}

// All returns every module, in order of id.
func (s Shelf) All() scan.Pages[int64] { return s.From(0) }

// From returns the modules from this id on, in order.
func (s Shelf) From(id int64) scan.Pages[int64] {
	return func() ([]scan.Item[int64], error) {
		page, err := s.Page(id, math.MaxInt64, pageItems)
		if len(page) > 0 {
			id = page[len(page)-1].Key + 1
		}
		return page, err
	}
}

// Of returns these modules, in this order.
func (s Shelf) Of(ids []int64) scan.Pages[int64] {
	return func() (page []scan.Item[int64], _ error) {
		for bytes := 0; len(ids) > 0 && len(page) < pageItems && bytes < pageBytes; ids = ids[1:] {
			item, err := s.Item(ids[0])
			if err != nil {
				return nil, err
			}
			page = append(page, item)
			bytes += item.Size
		}
		return page, nil
	}
}

// Item returns one module, which must be there.
func (s Shelf) Item(id int64) (scan.Item[int64], error) {
	page, err := s.Page(id, id, 1)
	if err != nil {
		return scan.Item[int64]{}, err
	}
	if len(page) == 0 {
		return scan.Item[int64]{}, fmt.Errorf("module %d: %w", id, sql.ErrNoRows)
	}
	return page[0], nil
}
