package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// A copy is a table with the rows of a relation that is decoded on demand, for other SQLite clients.
// The copies that a file has are all that records which ones are wanted.

// CopiedModules has a row for each copy and module, so that a module whose analysis failed is not just absent.
const CopiedModules = "stored_modules"

func canBeCopied(r *relation.Relation) bool { return r.Storage == relation.OnDemand && !r.Hidden() }

// Copyable returns the relations that a user named. entry_point_costs may be called costs.
func (c *Catalog) Copyable(names []string) (relations []*relation.Relation, err error) {
	for _, name := range names {
		var choices []string
		i := slices.IndexFunc(c.Relations, func(r *relation.Relation) bool {
			if !canBeCopied(r) {
				return false
			}
			choices = append(choices, r.Name)
			return strings.EqualFold(name, r.Name) || strings.EqualFold("entry_point_"+name, r.Name)
		})
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of the relations that are decoded on demand: %s", name, strings.Join(choices, ", "))
		}
		if !slices.Contains(relations, c.Relations[i]) {
			relations = append(relations, c.Relations[i])
		}
	}
	return relations, nil
}

// Copies returns the relations of which the file has one.
func (c *Catalog) Copies(conn *sqlite.Conn) (relations []*relation.Relation, err error) {
	objects, err := objectsWhere(conn, "s.type = 'table' AND d.name IS NOT NULL")
	for _, o := range objects {
		if r := c.Find(o.Name); r != nil && canBeCopied(r) {
			relations = append(relations, r)
		}
	}
	return relations, err
}

// SetCopies drops the copies that are not wanted, and makes the missing ones with no rows.
func (c *Catalog) SetCopies(conn *sqlite.Conn, wanted []*relation.Relation) error {
	present, err := c.Copies(conn)
	if err != nil {
		return err
	}
	var statements []string
	var derivations []derivation
	for _, r := range present {
		if !slices.Contains(wanted, r) {
			statements = append(statements, "DROP TABLE "+r.Name, "DELETE FROM "+CopiedModules+" WHERE relation = '"+r.Name+"'")
		}
	}
	switch {
	case present == nil && wanted != nil:
		derivations = []derivation{table(CopiedModules, "(relation TEXT, module_id INTEGER, error TEXT, PRIMARY KEY (relation, module_id)) WITHOUT ROWID")}
	case present != nil && wanted == nil:
		statements = append(statements, "DROP TABLE "+CopiedModules)
	}
	for _, r := range wanted {
		if !slices.Contains(present, r) {
			index := "_" + r.Name + "_by_module_id"
			derivations = append(derivations, table(r.Name, "("+Declarations(r.AllColumns())+")"),
				derivation{name: index, create: "CREATE INDEX " + index + " ON " + r.Name + " (module_id)"})
		}
	}
	if err := conn.ExecAll(append(statements, "DELETE FROM _derived WHERE name NOT IN (SELECT name FROM sqlite_schema)")...); err != nil {
		return err
	}
	if err := derive(conn, derivations); err != nil {
		return fmt.Errorf("--store needs a name that a table or view of yours has: %w", err)
	}
	return nil
}
