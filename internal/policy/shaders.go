package policy

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/input/compile"
)

// ShadersTable is a [[shaders]]: sources, and how spvdb build compiles them.
type ShadersTable struct {
	Name     string // tells its variants from those that another table makes of the same source
	Sources  []string
	Compiler string
	Flags    []string
	Defines  map[string]driver.Value

	globs   []string
	choices []Choice
}

// Choice is a macro and its values. One that is unknown leaves the macro undefined.
type Choice struct {
	Macro  string
	Values []maybe.Value[string]
}

// Globs returns the patterns of the sources, from the policy's folder.
func (t *ShadersTable) Globs() []string { return t.globs }

// Choices returns the defines in order of name. Every combination of their values is a variant.
func (t *ShadersTable) Choices() []Choice { return t.choices }

var tableName = pattern.Lazy(`^[\w-]*$`)

func (t *ShadersTable) check(p *Policy) error {
	if len(t.Sources) == 0 {
		return errors.New(`it has no sources, such as ["src/*.frag"]`)
	}
	if !tableName().MatchString(t.Name) {
		return fmt.Errorf("its name %q may have only letters, digits, _ and -", t.Name)
	}
	if _, err := p.globsOf(t.Sources); err != nil {
		return err
	}
	for _, source := range t.Sources {
		t.globs = append(t.globs, p.relative(source))
	}
	for _, macro := range slices.Sorted(maps.Keys(t.Defines)) {
		choice, err := choiceOf(macro, t.Defines[macro])
		if err != nil {
			return fmt.Errorf("define %s: %w", macro, err)
		}
		t.choices = append(t.choices, choice)
	}
	if t.Compiler == "" {
		return nil // its flags are checked once PATH has said which it is
	}
	return compile.CheckFlags(t.Compiler, t.Flags)
}

func choiceOf(macro string, values driver.Value) (Choice, error) {
	if strings.Contains(macro, "=") || !compile.IsMacro(macro) {
		return Choice{}, errors.New("that is not a macro's name")
	}
	list, isList := values.([]any) // as the TOML decoder gives it
	if !isList {
		list = append(list, values)
	}
	if len(list) == 0 {
		return Choice{}, errors.New("it has no value, so there would be no variant")
	}
	choice, seen := Choice{Macro: macro}, map[maybe.Value[string]]bool{}
	for _, item := range list {
		value, err := macroValue(item)
		switch {
		case err != nil:
			return Choice{}, err
		case !compile.IsMacro(macro + "=" + value.V):
			return Choice{}, fmt.Errorf("%q is not one line of text", value.V)
		case seen[value]:
			return Choice{}, fmt.Errorf("it has the value %v twice", item)
		}
		choice.Values, seen[value] = append(choice.Values, value), true
	}
	return choice, nil
}

func macroValue(item driver.Value) (none maybe.Value[string], err error) {
	switch v := item.(type) {
	case string:
		return maybe.Of(v), nil
	case int64:
		return maybe.Of(strconv.FormatInt(v, 10)), nil
	case float64:
		text := strconv.FormatFloat(v, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0" // or the shader would take it for an integer
		}
		return maybe.Of(text), nil
	case bool:
		if v {
			return maybe.Of("1"), nil
		}
		return none, nil
	}
	return none, fmt.Errorf("a value is a number, a text, true or false, not %v", item)
}
