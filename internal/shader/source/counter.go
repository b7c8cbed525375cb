package source

import (
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/pattern"
)

// numbering names the lines that follow: the one at index i is line i+offset of file.
type numbering struct {
	file   string
	offset int
}

// conditional is an open #if.
type conditional struct {
	before  []numbering
	after   []numbering // as the arms so far left it
	hasElse bool
}

// counter follows #line directives. Which arm of an #if was compiled is not recorded, so after one
// that holds a #line, several numberings are possible.
type counter struct {
	possible []numbering
	open     []conditional
	files    []string
	lost     bool
	// Before GLSL 3.30, #line numbers its own line and not the next.
	numbersItself bool
}

const maxNumberings = 16

var (
	directivePattern = pattern.Lazy(`^\s*#\s*([a-z]*)\s*(.*?)\s*$`)
	linePattern      = pattern.Lazy(`^(0|[1-9]\d{0,8})(?:\s+(?:"(.*)"|\d+)[\s\d]*)?$`)
	oldVersion       = pattern.Lazy(`^1[1-5]0\b`)
)

func newCounter(file string) *counter {
	return &counter{possible: []numbering{{file, 1}}, files: []string{file}}
}

func (c *counter) directive(index int, code string) {
	match := directivePattern().FindStringSubmatch(code)
	if match == nil {
		return
	}
	name, arguments := match[1], match[2]
	switch name {
	case "version":
		c.numbersItself = oldVersion().MatchString(arguments)
	case "line":
		c.renumber(index, arguments)
	case "": // as a preprocessor writes it: # 12 "file"
		if arguments != "" {
			c.renumber(index, arguments)
		}
	case "if", "ifdef", "ifndef":
		c.open = append(c.open, conditional{before: c.possible})
	case "elif", "else", "endif":
		c.endArm(name)
	}
}

func (c *counter) renumber(index int, arguments string) {
	match := linePattern().FindStringSubmatch(arguments)
	if match == nil { // a macro or an expression
		c.lost = true
		return
	}
	next, _ := strconv.Atoi(match[1])
	if c.numbersItself {
		next++
	}
	file := match[2]
	if file != "" {
		c.files = append(c.files, file)
	}
	var renumbered []numbering
	for _, n := range c.possible {
		if file != "" {
			n.file = file
		}
		n.offset = next - (index + 1)
		renumbered = c.union(renumbered, n)
	}
	c.possible = renumbered
}

func (c *counter) endArm(directive string) {
	if len(c.open) == 0 {
		return
	}
	top := &c.open[len(c.open)-1]
	top.after = c.union(top.after, c.possible...)
	if directive != "endif" {
		top.hasElse = top.hasElse || directive == "else"
		c.possible = top.before
		return
	}
	c.possible = top.after
	if !top.hasElse {
		c.possible = c.union(c.possible, top.before...)
	}
	c.open = c.open[:len(c.open)-1]
}

func (c *counter) union(list []numbering, more ...numbering) []numbering {
	for _, n := range more {
		switch {
		case slices.Contains(list, n):
		case len(list) == maxNumberings:
			c.lost = true
		default:
			list = append(list, n)
		}
	}
	return list
}
