// Package sqltext splits SQL into statements and finds their parameters and string literals.
package sqltext

import (
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
)

// Statement is one statement of a script.
type Statement struct {
	SQL        string // without its semicolon
	Verb       string // its first word, in upper case
	Parameters []string
	Literals   []string
	Terminated bool // by a semicolon
}

var token = pattern.Lazy(`(?s)--[^\n]*|/\*.*?(?:\*/|$)|'(?:[^']|'')*'?|"[^"]*"?|` + "`[^`]*`?" + `|\[[^\]]*\]?|[:@$?]?[\w\x{80}-\x{10FFFF}$]+|\S`)

// Split returns the statements of a script, leaving out those that hold only comments.
func Split(script string) (statements []Statement) {
	var current Statement
	var words []string
	start, end := 0, 0
	finish := func(terminated bool) {
		if len(words) > 0 {
			current.SQL, current.Verb, current.Terminated = script[start:end], words[0], terminated
			statements = append(statements, current)
		}
		current, words = Statement{}, nil
	}
	for _, span := range token().FindAllStringIndex(script, -1) {
		text := script[span[0]:span[1]]
		switch {
		case strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*"):
			continue
		case text == ";" && !insideTrigger(words):
			finish(true)
			continue
		case text[0] == '\'':
			current.Literals = append(current.Literals, unquote(text))
		case strings.ContainsRune(":@$?", rune(text[0])) && !slices.Contains(current.Parameters, text[1:]):
			current.Parameters = append(current.Parameters, text[1:])
		}
		if len(words) == 0 {
			start = span[0]
		}
		words, end = append(words, strings.ToUpper(text)), span[1]
	}
	finish(false)
	return statements
}

// insideTrigger reports whether a semicolon after these words ends only a statement of a trigger's body.
func insideTrigger(words []string) bool {
	return len(words) > 2 && words[0] == "CREATE" && slices.Contains(words[1:3], "TRIGGER") && !slices.Equal(words[len(words)-2:], []string{";", "END"})
}

// InComment reports whether the script ends inside a /* comment.
func InComment(script string) bool {
	tokens := token().FindAllString(script, -1)
	return len(tokens) > 0 && strings.HasPrefix(tokens[len(tokens)-1], "/*") && !strings.HasSuffix(tokens[len(tokens)-1], "*/")
}

// OneLine joins a script's lines, dropping the comments that would then swallow the rest.
func OneLine(script string) string {
	script = token().ReplaceAllStringFunc(script, func(text string) string {
		if strings.HasPrefix(text, "--") {
			return ""
		}
		return text
	})
	return strings.TrimSpace(strings.ReplaceAll(script, "\n", " "))
}
