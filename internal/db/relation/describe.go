package relation

import "cmp"

// Description is a relation as the manual shows it.
type Description struct {
	Name        string              `json:"name"`
	Description string              `json:"description"`
	Storage     string              `json:"storage"`
	Columns     []ColumnDescription `json:"columns"`
	Example     string              `json:"example"`
}

// ColumnDescription is a column as the manual shows it.
type ColumnDescription struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description"`
}

var storageWords = [...]string{
	UnlessLean: "stored, or decoded on demand when lean",
	OnDemand:   "always decoded on demand",
	Supplied:   "only with --profile, --policy or --lint",
}

// Describe returns what users are told of the relation.
func (r *Relation) Describe() Description {
	d := Description{Name: r.Name, Description: r.Doc, Example: r.Example, Storage: cmp.Or(storageWords[r.Storage], "always stored")}
	for _, c := range r.AllColumns() {
		if c.Type == Opcode {
			c.Type = Name
		}
		d.Columns = append(d.Columns, ColumnDescription{c.Name, string(c.Type), c.Doc})
	}
	return d
}
