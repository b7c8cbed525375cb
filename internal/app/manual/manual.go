// Package manual prints the reference that the program holds: relations, queries and profiles.
package manual

import (
	"database/sql/driver"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/vulkan"
	"github.com/spvdb/spvdb/queries"
)

// Relations lists relations, cut to width unless that is 0.
func Relations(w io.Writer, relations []relation.Description, width int) error {
	var rows [][]driver.Value
	for _, r := range relations {
		sentence, _, _ := strings.Cut(r.Description, ". ")
		rows = append(rows, []driver.Value{r.Name, strings.TrimSuffix(sentence, ".")})
	}
	return render.All(render.New("table", w, width), []string{"relation", "rows"}, rows)
}

// FindRelation returns the relation with this name.
func FindRelation(name string) (relation.Description, error) {
	var names []string
	for _, r := range append(slices.Clone(tables.Catalog.Relations), check.FindingsTable.Relation) {
		if r.Hidden() {
			continue
		}
		if strings.EqualFold(r.Name, name) {
			return r.Describe(), nil
		}
		names = append(names, r.Name)
	}
	return relation.Description{}, fmt.Errorf("no relation %q%s (spvdb schema lists them)", name, suggest.Hint(name, names))
}

// Relation describes one relation.
func Relation(w io.Writer, r relation.Description) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "%s (%s)\n%s\n\n", safetext.Line(r.Name), r.Storage, safetext.Line(r.Description))
	for _, c := range r.Columns {
		fmt.Fprintf(out, "  %s\t%s\t%s\n", safetext.Line(c.Name), safetext.Line(c.Type), c.Description)
	}
	fmt.Fprintf(out, "\nExample:\n  %s\n", safetext.Block(r.Example))
	return out.Flush()
}

// Signature returns a query's parameters as they are passed, with their defaults.
func Signature(q queries.Query) string {
	var parts []string
	for _, p := range q.Parameters {
		switch {
		case p.Required:
			parts = append(parts, p.Name+"="+strings.ToUpper(p.Type))
		case p.Default == nil:
			parts = append(parts, "["+p.Name+"="+strings.ToUpper(p.Type)+"]")
		default:
			parts = append(parts, "["+p.Name+"="+*p.Default+"]")
		}
	}
	return strings.Join(parts, " ")
}

// Queries lists the query library, cut to width unless that is 0.
func Queries(w io.Writer, width int) error {
	var rows [][]driver.Value
	for _, q := range queries.Library() {
		rows = append(rows, []driver.Value{strings.TrimSpace("@" + q.Name + " " + Signature(q)), q.Description})
	}
	return render.All(render.New("table", w, width), []string{"query", "answers"}, rows)
}

// Profiles lists the built-in profiles.
func Profiles(w render.Writer) error {
	var rows [][]driver.Value
	for _, t := range vulkan.BuiltIn() {
		rows = append(rows, []driver.Value{t.Name, t.API.String(), strings.Join(t.Published, ", ")})
	}
	return render.All(w, []string{"name", "vulkan_version", "published_as"}, rows)
}
