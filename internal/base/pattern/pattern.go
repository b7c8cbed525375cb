// Package pattern holds regular expressions that are compiled when they are first used, so that a
// point query does not wait for those of every other command.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy is [regexp.MustCompile] for a package variable.
func Lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
