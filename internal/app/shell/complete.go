package shell

import (
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/queries"
	"github.com/spvdb/spvdb/schema"
)

var lastWord = pattern.Lazy(`^@[\w-]*$|^\.\w*$|\w*$`)

// Complete offers relations, columns, library queries and commands for the word before the cursor.
func Complete(line string, cursor int) (head string, completions []string, tail string) {
	head, tail = string([]rune(line)[:cursor]), string([]rune(line)[cursor:])
	word := lastWord().FindString(head)
	head = strings.TrimSuffix(head, word)
	candidates := []string{".format", ".help", ".queries", ".quit", ".schema"}
	for _, q := range queries.Library() {
		candidates = append(candidates, "@"+q.Name)
	}
	previous := strings.Fields("; " + strings.ToLower(head))
	wantsRelation := slices.Contains([]string{"from", "join", ".schema"}, previous[len(previous)-1])
	for _, r := range schema.Relations() {
		candidates = append(candidates, r.Name)
		for i := 0; i < len(r.Columns) && !wantsRelation; i++ {
			candidates = append(candidates, r.Columns[i].Name)
		}
	}
	completions = slices.DeleteFunc(candidates, func(candidate string) bool {
		return !strings.HasPrefix(candidate, strings.ToLower(word)) || word == "" && strings.ContainsAny(candidate[:1], ".@")
	})
	slices.Sort(completions)
	return head, slices.Compact(completions), tail
}
