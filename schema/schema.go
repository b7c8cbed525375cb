// Package schema defines each relation of a spvdb database once, and opens databases for SQL.
// One definition feeds the stored table, the table decoded on demand, the export and the docs.
package schema

import (
	"slices"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/store"
	"github.com/spvdb/spvdb/internal/vulkan"
	"github.com/spvdb/spvdb/spvparse"
)

// FormatVersion rises whenever a release stores anything differently: a table, a column, a
// corrected value or an audit rule. Opening an older database derives its rows again.
const FormatVersion = 2

var definitions = catalog.Register(&catalog.Catalog{
	FormatVersion:  FormatVersion,
	GrammarVersion: spvparse.GrammarVersion + ".vk" + vulkan.RegistryVersion,
	Relations:      allRelations,
})

// Catalog returns the definitions of the relations.
//
// Deprecated: Its result is internal to spvdb. Use [Relations], [FormatVersion] and [Open].
func Catalog() *store.Catalog { return (*store.Catalog)(definitions) }

// Relation describes a table that SQL can read.
type Relation struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Storage     string   `json:"storage"`
	Columns     []Column `json:"columns"`
	Example     string   `json:"example"`
}

// Column describes a column of a [Relation].
type Column struct {
	Name string `json:"name"`
	// Type is integer, boolean, text, name (text that compares without regard to case), json or mixed.
	Type        string `json:"type"`
	Description string `json:"description"`
}

// Relations describes every relation.
func Relations() []Relation {
	var list []Relation
	for _, r := range slices.DeleteFunc(slices.Clone(definitions.Relations), (*relation.Relation).Hidden) {
		described := Relation{Name: r.Name, Description: r.Doc, Example: r.Example, Storage: "always stored"}
		switch r.Storage {
		case relation.UnlessLean:
			described.Storage = "stored, or decoded on demand when lean"
		case relation.OnDemand:
			described.Storage = "always decoded on demand"
		}
		for _, c := range r.AllColumns() {
			if c.Type == relation.Opcode {
				c.Type = relation.Name
			}
			described.Columns = append(described.Columns, Column{c.Name, string(c.Type), c.Doc})
		}
		list = append(list, described)
	}
	return list
}

// pointers lets a relation's getters read a slice's items in place.
func pointers[T any](items []T) []*T {
	list := make([]*T, len(items))
	for i := range items {
		list[i] = &items[i]
	}
	return list
}

// pair is an item together with what it belongs to.
type pair[Owner, Item any] struct {
	owner Owner
	index int // of the item within its owner
	item  Item
}

// flatten lists the items of every owner.
func flatten[Owner, Item any](owners []Owner, items func(Owner) []Item) (list []*pair[Owner, Item]) {
	var pairs []pair[Owner, Item]
	for _, owner := range owners {
		for i, item := range items(owner) {
			pairs = append(pairs, pair[Owner, Item]{owner, i, item})
		}
	}
	return pointers(pairs)
}
