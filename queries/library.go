package queries

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/suggest"
)

//go:embed *.sql
var library embed.FS

// Query is SQL to run: a library query, or any SQL given as Query{SQL: text}.
type Query struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Parameters  []Parameter `json:"parameters"`
	SQL         string      `json:"sql"`
}

var parameterLine = pattern.Lazy(`(?m)^-- :(\w+) (text|number|capability|opcode)(?: = (\S+))? -- (.*?)\r?$`)

// Parse reads the header that library queries have, so that an adapted copy keeps its defaults.
// The first comment line is the description, and each parameter has a line:
//
//	-- :name TYPE [= DEFAULT] -- description
func Parse(name, text string) Query {
	q := Query{Name: name, SQL: text, Parameters: []Parameter{}}
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "-- ") {
		q.Description = strings.TrimSpace(first[len("-- "):])
	}
	for _, line := range parameterLine().FindAllStringSubmatch(text, -1) {
		p := Parameter{Name: line[1], Type: line[2], Required: line[3] == "", Description: line[4]}
		if !p.Required && line[3] != "NULL" {
			p.Default = &line[3]
		}
		q.Parameters = append(q.Parameters, p)
	}
	return q
}

var loadLibrary = sync.OnceValue(func() (all []Query) {
	names, _ := fs.Glob(library, "*.sql") // embedded files cannot fail to be read
	for _, name := range names {
		text, _ := library.ReadFile(name)
		all = append(all, Parse(strings.TrimSuffix(name, ".sql"), string(text)))
	}
	return all
})

// Library returns the named queries, in order of name.
func Library() []Query { return loadLibrary() }

// Named returns a library query. The name may start with @.
func Named(name string) (Query, error) {
	name = strings.TrimPrefix(name, "@")
	var names []string
	for _, q := range Library() {
		if strings.EqualFold(q.Name, name) {
			return q, nil
		}
		names = append(names, q.Name)
	}
	return Query{}, fmt.Errorf("no library query @%s%s (spvdb queries lists them)", name, suggest.Hint(name, names))
}

func (q Query) isFromLibrary() bool {
	if q.Name == "" { // spares reading the library
		return false
	}
	return slices.ContainsFunc(Library(), func(named Query) bool { return named.Name == q.Name && named.SQL == q.SQL })
}
