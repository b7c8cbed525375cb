package defines

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// pathPattern is a path with placeholders.
type pathPattern struct{ *regexp.Regexp }

var patternPart = pattern.Lazy(`\{\w+\}|\*\*/|\*|[^*{}]+|[{}]`)

func parsePattern(text string) (matcher, error) {
	expression := `(?:^|/)`
	for _, part := range patternPart().FindAllString(strings.TrimPrefix(text, "./"), -1) {
		switch {
		case part == "{" || part == "}":
			return nil, fmt.Errorf("in the pattern %s, braces must hold a name, such as {source} or {FOG}", text)
		case part == "**/":
			expression += `(?:.*/)?`
		case part == "*":
			expression += `[^/]*`
		case strings.EqualFold(part, "{"+sourceName+"}"):
			expression += `(?P<source>.+)`
		case part[0] == '{':
			expression += `(?P<` + strings.Trim(part, "{}") + `>[^/]+?)`
		default:
			expression += regexp.QuoteMeta(part)
		}
	}
	compiled, err := regexp.Compile(expression + `$`)
	return pathPattern{compiled}, err
}

func (p pathPattern) match(path string) (v provenance.Variant, matches bool) {
	values := p.FindStringSubmatch(path)
	for i := 1; i < len(values); i++ {
		if set(&v, p.SubexpNames()[i], values[i]) != nil {
			return provenance.Variant{}, false
		}
	}
	return v, values != nil
}
