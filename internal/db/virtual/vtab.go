package virtual

import (
	"fmt"

	"modernc.org/sqlite/vtab"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
)

const moduleName = "spvdb"

// Modules returns what a connection must be opened with.
func (o *Source) Modules() map[string]vtab.Module { return map[string]vtab.Module{moduleName: o} }

// Serves reports whether SQL reads a relation through a virtual table in a database of this mode.
func Serves(r *relation.Relation, lean bool) bool {
	return r.PerModule() && !r.Stored(lean) || isFronted(r)
}

// CreateStatement makes a relation's virtual table, under any name.
func CreateStatement(r *relation.Relation, name string) string {
	return fmt.Sprintf("CREATE VIRTUAL TABLE temp.%s USING %s(%s)", name, moduleName, r.Name)
}

// Create implements [vtab.Module].
func (o *Source) Create(ctx vtab.Context, args []string) (vtab.Table, error) {
	return o.Connect(ctx, args)
}

// Connect implements [vtab.Module]. The last argument names the relation.
func (o *Source) Connect(ctx vtab.Context, args []string) (vtab.Table, error) {
	name := args[len(args)-1]
	r := o.layout.Find(name)
	if r == nil || !r.PerModule() {
		return nil, fmt.Errorf("%s is not a relation", name)
	}
	return &virtualTable{o, r}, ctx.Declare("CREATE TABLE x (" + catalog.Declarations(r.AllColumns()) + ")")
}

type virtualTable struct {
	source   *Source
	relation *relation.Relation
}

func (t *virtualTable) Open() (vtab.Cursor, error) {
	c := &eitherCursor{stored: storedCursor{virtualTable: t}, decoded: cursor{virtualTable: t, reader: reader{source: t.source}}}
	c.Cursor = &c.decoded
	return c, nil
}

func (t *virtualTable) Disconnect() error { return nil }
func (t *virtualTable) Destroy() error    { return nil }
