package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/sqltext"
)

// Names is a set of names, which SQLite compares without regard to case.
type Names map[string]bool

// Add adds a name.
func (n Names) Add(name string) { n[strings.ToLower(name)] = true }

// Has reports whether the set holds a name.
func (n Names) Has(name string) bool { return n[strings.ToLower(name)] }

// Free returns the name that a relation goes by when these are taken: its own if it can.
func (n Names) Free(relation string) string {
	name := relation
	for n.Has(name) {
		name = "spvdb_" + name
	}
	return name
}

// Displacements is what relations go by, where the user has taken their own names.
type Displacements map[string]string

// Notice tells how to reach a relation.
func (d Displacements) Notice(relation string) string {
	return fmt.Sprintf("%s is your own table or view, so spvdb's relation of that name is called %s in this database",
		relation, d[relation])
}

// In lists the displaced relations that a statement names.
func (d Displacements) In(statement string) []string {
	relations := slices.Sorted(maps.Keys(d))
	return slices.DeleteFunc(relations, func(relation string) bool { return !sqltext.Mentions(statement, relation) })
}

// Apply makes the names in one of spvdb's own queries mean its relations.
func (d Displacements) Apply(query string) string {
	var definitions []string
	for _, relation := range d.In(query) {
		definitions = append(definitions, fmt.Sprintf("%s AS NOT MATERIALIZED (SELECT * FROM %s)", relation, d[relation]))
	}
	if definitions == nil {
		return query
	}
	// As a subquery it may define the same names for itself, and it keeps its order.
	return fmt.Sprintf("WITH %s SELECT * FROM (%s)", strings.Join(definitions, ", "), sqltext.Split(query)[0].SQL)
}
