package sqltext

import (
	"slices"
	"strings"
)

// word is a token that is no comment.
type word struct {
	text       string
	start, end int
	depth      int // of the parentheses around it
}

func (w word) is(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return strings.EqualFold(w.text, keyword) })
}

// name returns the token as a name in lower case, without its quotes.
func (w word) name() string { return strings.ToLower(strings.Trim(w.text, "\"`[]")) }

func wordsOf(statement string) (words []word) {
	depth := 0
	for _, span := range token().FindAllStringIndex(statement, -1) {
		text := statement[span[0]:span[1]]
		if strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*") {
			continue
		}
		if text == ")" {
			depth--
		}
		words = append(words, word{text, span[0], span[1], depth})
		if text == "(" {
			depth++
		}
	}
	return words
}

// Mentions reports whether a statement holds this lower-case name, outside its strings and comments.
func Mentions(statement, name string) bool {
	return slices.ContainsFunc(wordsOf(statement), func(w word) bool { return w.name() == name })
}

// Item is one result of a RETURNING clause.
type Item struct {
	SQL string
	// Aliased says whether a plain column or a subquery is followed by a name.
	Aliased bool
}

// Returning returns a statement up to the word RETURNING, and the items after that, if any.
func Returning(statement string) (head string, items []Item) {
	words := wordsOf(statement)
	at := slices.IndexFunc(words, func(w word) bool { return w.depth == 0 && w.is("RETURNING") })
	if at < 0 {
		return statement, nil
	}
	for rest := words[at+1:]; len(rest) > 0; {
		length := slices.IndexFunc(rest, func(w word) bool { return w.depth == 0 && w.is(",", ";") })
		if length < 0 {
			length = len(rest)
		}
		if length > 0 {
			last := rest[length-1]
			aliased := length > 1 && !last.is(")") && !rest[length-2].is(".")
			items = append(items, Item{statement[rest[0].start:last.end], aliased})
		}
		rest = rest[min(length+1, len(rest)):]
	}
	return statement[:words[at].end], items
}

// HasVerb reports whether a statement starts with one of these keywords.
func HasVerb(statement string, keywords ...string) bool {
	words := wordsOf(statement)
	return len(words) > 0 && words[0].is(keywords...)
}
