package queries

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/vulkan/spelling"
)

// Parameter is a named parameter of a library query.
type Parameter struct {
	Name string `json:"name"`
	// Type is text, number, capability or opcode. The last two are checked, and may be an alias.
	Type        string  `json:"type"`
	Default     *string `json:"default"` // nil for NULL, or when it is required
	Required    bool    `json:"required"`
	Description string  `json:"description"`
}

func (p Parameter) value(arguments map[string]string) (driver.Value, error) {
	text, given := arguments[p.Name]
	switch {
	case p.Name == "" || !unicode.IsLetter([]rune(p.Name)[0]):
		return nil, errors.New("parameters need names: write :name, and pass its argument (-p name=VALUE)")
	case !given && p.Required:
		return nil, fmt.Errorf("the query needs :%[1]s; pass its argument (-p %[1]s=VALUE)", p.Name)
	case !given && p.Default == nil:
		return nil, nil
	case !given:
		text = *p.Default
	}
	switch value := typed(text); p.Type {
	case "text":
		return text, nil
	case "capability":
		capability, err := spelling.Capability(text)
		return capability.String(), err
	case "opcode":
		return spelling.Instruction(text)
	case "number":
		if _, isText := value.(string); isText {
			return nil, fmt.Errorf(":%s must be a number, not %q", p.Name, text)
		}
		fallthrough
	default:
		return value, nil
	}
}

var decimal = pattern.Lazy(`^-?(0|[1-9]\d*)?(\.\d+)?([eE][-+]?\d{1,3})?$`)

// typed binds what looks like a number as one, since the text '1' does not equal 1 in a column of
// mixed values. Single quotes keep it text, and so does being too large for an integer.
func typed(text string) driver.Value {
	if len(text) >= 2 && text[0] == '\'' && text[len(text)-1] == '\'' {
		return text[1 : len(text)-1]
	}
	if !decimal().MatchString(text) {
		return text
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		return f
	}
	return text
}

// ParseArguments reads key=value pairs.
func ParseArguments(pairs []string) (map[string]string, error) {
	arguments := map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("a parameter is given as key=value, not %q", pair)
		}
		arguments[strings.TrimLeft(key, ":@$")] = value
	}
	return arguments, nil
}
