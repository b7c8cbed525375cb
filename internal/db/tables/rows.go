package tables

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
