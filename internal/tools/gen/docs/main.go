// Command docs fills in the parts of the manual that the program defines, each between the comments
// "begin NAME" and "end".
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spvdb/spvdb/internal/app/manual"
	"github.com/spvdb/spvdb/queries"
	"github.com/spvdb/spvdb/schema"
)

//go:generate go run .

const pages = "../../../../docs/*.md"

func main() {
	paths, _ := filepath.Glob(pages) // the pattern is well formed
	for _, path := range paths {
		page, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, []byte(fill(string(page))), 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

var (
	region = regexp.MustCompile(`(?s)<!-- begin (\w+) -->.*?<!-- end -->`)
	parts  = map[string]func() string{
		"relations":     relations,
		"queries":       library,
		"auditRules":    auditRules,
		"findings":      findings,
		"lintRules":     lintRules,
		"deviceRules":   deviceRules,
		"pipelineNeeds": pipelineNeeds,
		"pipelineRules": pipelineRules,
	}
)

func fill(page string) string {
	return region.ReplaceAllStringFunc(page, func(text string) string {
		name := region.FindStringSubmatch(text)[1]
		return fmt.Sprintf("<!-- begin %s -->\n%s<!-- end -->", name, parts[name]())
	})
}

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func header(cells ...string) string {
	return row(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

func relations() (text string) {
	for _, r := range schema.Relations() {
		text += fmt.Sprintf("\n### %s\n\n%s It is %s.\n\n%s", r.Name, r.Description, r.Storage, header("Column", "Type", "Meaning"))
		for _, c := range r.Columns {
			text += row("`"+c.Name+"`", c.Type, c.Description)
		}
		text += "\n```sql\n" + r.Example + "\n```\n"
	}
	return text
}

func library() string {
	text := header("Query", "Answers")
	for _, q := range queries.Library() {
		text += row("`"+strings.TrimSpace("@"+q.Name+" "+manual.Signature(q))+"`", q.Description)
	}
	return text
}
