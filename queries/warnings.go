package queries

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/base/sqltext"
	"github.com/spvdb/spvdb/internal/db/advice"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/vulkan/spelling"
)

// Warnings names each string literal or argument that would match nothing: an alias of a stored
// name, or a name that the enum column which it is compared with can never hold.
func (q Query) Warnings(arguments map[string]string) []string {
	unchecked := maps.Clone(arguments)
	for _, p := range q.Parameters {
		if p.Type != "text" {
			delete(unchecked, p.Name)
		}
	}
	return slices.Concat(aliasWarnings(q.SQL, unchecked), advice.ImpossibleNames(tables.Catalog, q.SQL, unchecked))
}

func aliasWarnings(script string, arguments map[string]string) (warnings []string) {
	var texts []string
	for _, statement := range sqltext.Split(script) {
		texts = append(texts, statement.Literals...)
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		texts = append(texts, arguments[name])
	}
	for _, text := range texts {
		stored := spelling.StoredName(text)
		warning := fmt.Sprintf("'%s' is an alias; the database stores it as '%s'", text, stored)
		if stored != "" && !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
