package pipelines

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/spvdb/spvdb/internal/db/content"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// derive brings the pipeline relations in step with the records. A pipeline may refer to any
// archive of its root, so a root is done again whole when one of its archives has changed.
func derive(ctx context.Context, conn *sqlite.Conn, jobs int) error {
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
		for _, r := range []*relation.Relation{pipelines.Relation, Stages.Relation, Attributes.Relation, Bindings.Relation, PushConstants.Relation} {
			rows := r.BaseName() + " WHERE " + r.Key[0]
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

	pipelines  relation.Inserter[pipelineRow]
	stages     relation.Inserter[stageRow]
	attributes relation.Inserter[attributeRow]
	bindings   relation.Inserter[bindingRow]
	ranges     relation.Inserter[rangeRow]
	err        error // the first
}

func (d *deriver) root(ctx context.Context, inputs []input) error {
	var inserters sqlite.Inserters
	defer inserters.Close()
	d.pipelines = inserterFor(d, pipelines, &inserters)
	d.stages = inserterFor(d, Stages, &inserters)
	d.attributes = inserterFor(d, Attributes, &inserters)
	d.bindings = inserterFor(d, Bindings, &inserters)
	d.ranges = inserterFor(d, PushConstants, &inserters)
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

func inserterFor[T any](d *deriver, table relation.Table[T], group *sqlite.Inserters) (in relation.Inserter[T]) {
	if d.err == nil {
		in, d.err = table.Inserter(d.conn, group)
	}
	return in
}

func add[T any](d *deriver, table relation.Inserter[T], item T) {
	if d.err == nil {
		d.err = table.Add(item)
	}
}

func (d *deriver) pipeline(p Recorded) {
	d.id++
	if (p.Path != d.archive || d.id%blockIDs == 0) && d.err == nil {
		d.archive = p.Path
		d.id, d.err = d.claimBlock(p.Label + ":" + p.Root + "/" + p.Path)
	}
	add(d, d.pipelines, pipelineRow{p, d.id, d.layout(p.Layout)})
	for i, s := range p.AllStages() {
		add(d, d.stages, stageRow{d.id, i, specializedStage{s, d.types.json(s)}})
	}
	if state := p.LinkedVertexInput(); state != nil {
		for i, a := range state.Attributes {
			add(d, d.attributes, attributeRow{d.id, i, a})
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
			add(d, d.bindings, bindingRow{d.id, i, bindingInSet{b, set.Number}})
		}
	}
	for i, r := range l.PushConstants {
		add(d, d.ranges, rangeRow{d.id, i, r})
	}
	return d.id
}
