// Package catalog knows which objects a spvdb database holds: how relations are laid out, which
// objects spvdb made and which are the user's, and how an older file's base tables are migrated.
package catalog

import (
	"slices"

	"github.com/spvdb/spvdb/internal/db/relation"
)

// Catalog is everything that a database of today's format holds.
type Catalog struct {
	Relations      []*relation.Relation
	FormatVersion  int
	GrammarVersion string
}

// Find returns the relation of this name, or nil.
func (c *Catalog) Find(name string) *relation.Relation {
	i := slices.IndexFunc(c.Relations, func(r *relation.Relation) bool { return r.Name == name })
	if i < 0 {
		return nil
	}
	return c.Relations[i]
}

// Descriptions returns what users are told of each relation that is theirs to see.
func (c *Catalog) Descriptions() (list []relation.Description) {
	for _, r := range c.Relations {
		if !r.Hidden() {
			list = append(list, r.Describe())
		}
	}
	return list
}
