package schema_test

import (
	"fmt"

	"github.com/spvdb/spvdb/schema"
)

func ExampleRelations() {
	for _, relation := range schema.Relations() {
		if relation.Name == "calls" {
			for _, column := range relation.Columns {
				fmt.Println(column.Name, column.Type)
			}
		}
	}
	// Output:
	// module_id integer
	// function_id integer
	// callee_id integer
}
