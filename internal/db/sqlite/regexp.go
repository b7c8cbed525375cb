package sqlite

import (
	"database/sql/driver"
	"fmt"
	"regexp"
	"sync"

	modernc "modernc.org/sqlite"

	"github.com/spvdb/spvdb/internal/base/render"
)

// matchRegexp is the function behind "text REGEXP pattern".
func matchRegexp(_ *modernc.FunctionContext, args []driver.Value) (driver.Value, error) {
	pattern, text := args[0], args[1]
	if pattern == nil || text == nil {
		return nil, nil
	}
	compiled, err := compile(asText(pattern))
	if err != nil {
		return nil, fmt.Errorf("REGEXP: %w", err)
	}
	return compiled.MatchString(asText(text)), nil
}

func asText(value driver.Value) string {
	switch v := value.(type) {
	case string:
		return v
	case []byte:
		return string(v)
	}
	return render.Text(value)
}

// patterns spares compiling a pattern for every row.
var patterns = struct {
	sync.Mutex
	compiled map[string]*regexp.Regexp
}{compiled: map[string]*regexp.Regexp{}}

func compile(pattern string) (*regexp.Regexp, error) {
	const mostPatterns = 1024
	patterns.Lock()
	defer patterns.Unlock()
	if compiled := patterns.compiled[pattern]; compiled != nil {
		return compiled, nil
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	if len(patterns.compiled) == mostPatterns {
		clear(patterns.compiled)
	}
	patterns.compiled[pattern] = compiled
	return compiled, nil
}
