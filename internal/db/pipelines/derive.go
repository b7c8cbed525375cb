package pipelines

import (
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/db/content"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// Derive brings the pipeline relations in step with the records. A pipeline may refer to any
// archive of its root, so a root is done again whole when one of its archives has changed.
func Derive(ctx context.Context, conn *sqlite.Conn, jobs int) error {
	byRoot, err := roots(conn)
	if err != nil {
		return err
	}
	derived, err := sqlite.List[string](conn, `SELECT DISTINCT fingerprint FROM _pipeline_blocks`)
	if err != nil {
		return err
	}
	current := make([]string, len(byRoot))
	for i, inputs := range byRoot {
		current[i] = fingerprint(inputs)
	}
	for _, root := range derived {
		if slices.Contains(current, root) {
			continue
		}
		if err := drop(conn, root); err != nil {
			return err
		}
	}
	for i, root := range current {
		if slices.Contains(derived, root) {
			continue
		}
		types := newConstantTypes(content.NewShelf(conn.Values, content.Table), jobs)
		d := &deriver{conn: conn, types: types, fingerprint: root, layouts: map[*link.Layout]int64{}}
		if err := d.root(ctx, byRoot[i]); err != nil {
			return err
		}
	}
	return nil
}

// fingerprint stands for all that a root's rows follow from.
func fingerprint(inputs []input) string {
	hash := sha256.New()
	for _, in := range inputs {
		fmt.Fprintf(hash, "%q %q %q %d\n", in.Label, in.Root, in.Path, in.Digest)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// An archive's pipelines are numbered within a block of ids that its path picks. So ids last from
// one ingest to the next, differ between databases, and still fit the 53 bits of a JSON number.
const (
	blockIDs = 1 << 22
	blocks   = 1<<31 - 1
)

// drop removes the rows of a root. A layout has the id of its first pipeline.
func drop(conn *sqlite.Conn, fingerprint string) error {
	firsts, err := sqlite.List[int64](conn, `DELETE FROM _pipeline_blocks WHERE fingerprint = ? RETURNING first_id`, fingerprint)
	if err != nil {
		return err
	}
	for _, first := range firsts {
		for _, rows := range []string{
			"_pipelines WHERE pipeline_id", "_pipeline_stages WHERE pipeline_id", "_pipeline_attributes WHERE pipeline_id",
			"_layout_bindings WHERE layout_id", "_layout_ranges WHERE layout_id",
		} {
			if err := conn.Exec("DELETE FROM "+rows+" BETWEEN ? AND ?", first, first+blockIDs-1); err != nil {
				return err
			}
		}
	}
	return nil
}

// claimBlock returns the first id of a free block.
func (d *deriver) claimBlock(archive string) (int64, error) {
	const claim = `INSERT OR IGNORE INTO _pipeline_blocks VALUES (?, ?) RETURNING first_id`
	for block := int64(crc32.ChecksumIEEE([]byte(archive))); ; block++ {
		claimed, err := sqlite.List[int64](d.conn, claim, (block%blocks+1)*blockIDs, d.fingerprint)
		if err != nil {
			return 0, err
		}
		if len(claimed) > 0 {
			return claimed[0], nil
		}
	}
}

// deriver writes the rows of one root.
type deriver struct {
	conn        *sqlite.Conn
	types       *constantTypes
	fingerprint string
	archive     string // of the pipeline in hand
	id          int64
	layouts     map[*link.Layout]int64

	pipelines, stages, attributes, bindings, ranges *sqlite.Inserter
	err                                             error // the first
}

func (d *deriver) root(ctx context.Context, inputs []input) error {
	var inserters sqlite.Inserters
	defer inserters.Close()
	table := func(name string, width int) (in *sqlite.Inserter) {
		if d.err == nil {
			in, d.err = inserters.New(d.conn, name, width)
		}
		return in
	}
	d.pipelines = table("_pipelines", 9)
	d.stages = table("_pipeline_stages", 7)
	d.attributes = table("_pipeline_attributes", 6)
	d.bindings = table("_layout_bindings", 7)
	d.ranges = table("_layout_ranges", 5)
	if d.err != nil {
		return d.err
	}
	for page, err := range pagesOf(d.conn, inputs, All) {
		if err != nil {
			return err
		}
		if err := d.page(ctx, page); err != nil {
			return err
		}
	}
	return inserters.Flush()
}

func (d *deriver) page(ctx context.Context, page []Recorded) error {
	if err := d.types.learn(ctx, page); err != nil {
		return err
	}
	for _, p := range page {
		d.pipeline(p)
	}
	if d.err != nil {
		return d.err
	}
	return ctx.Err()
}

func (d *deriver) add(table *sqlite.Inserter, values ...driver.Value) {
	if d.err == nil {
		d.err = table.Add(values...)
	}
}

var text = relation.TextValue

// id gives NULL for 0.
func id(n int64) driver.Value {
	if n == 0 {
		return nil
	}
	return n
}

func (d *deriver) pipeline(p Recorded) {
	d.id++
	if (p.Path != d.archive || d.id%blockIDs == 0) && d.err == nil {
		d.archive = p.Path
		d.id, d.err = d.claimBlock(p.Label + ":" + p.Root + "/" + p.Path)
	}
	var isLibrary int64
	if p.IsLibrary {
		isLibrary = 1
	}
	d.add(d.pipelines, d.id, text(p.Label), text(p.Root), text(p.Path), text(p.Name), string(p.Kind), isLibrary,
		text(strings.Join(p.Missing, ", ")), id(d.layout(p.Layout)))
	for i, s := range p.AllStages() {
		d.add(d.stages, d.id, int64(i), s.Bit.String(), id(s.ModuleID), text(s.Path), text(s.Entry), text(d.types.json(s)))
	}
	if state := p.LinkedVertexInput(); state != nil {
		for i, a := range state.Attributes {
			d.add(d.attributes, d.id, int64(i), int64(a.Location), a.Format.String(), int64(a.Binding), int64(a.Offset))
		}
	}
}

// layout returns the id of a layout, and writes its rows the first time.
func (d *deriver) layout(l *link.Layout) int64 {
	if l == nil || d.layouts[l] != 0 {
		return d.layouts[l]
	}
	d.layouts[l] = d.id
	for _, set := range l.Sets {
		if set.SetLayout == nil {
			continue
		}
		for i, b := range set.Bindings {
			d.add(d.bindings, d.id, set.Number, int64(i), int64(b.Binding), b.Type.String(), b.Count, stagesValue(b.Stages))
		}
	}
	for i, r := range l.PushConstants {
		d.add(d.ranges, d.id, int64(i), r.Offset, r.Size, stagesValue(r.Stages))
	}
	return d.id
}

func stagesValue(stages link.Stages) driver.Value {
	if stages == 0 {
		return nil
	}
	return stages.String()
}
