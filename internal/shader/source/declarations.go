package source

import (
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
	spv "github.com/spvdb/spvdb/spvparse"
)

// declarations is where the module's variables are declared.
type declarations struct {
	recorded map[spv.ID]Place
	// From the embedded text: the lines that declare each name outside all functions.
	written map[declaredName][]*line
}

// declaredName is a global, or a member of the struct or block named by holder.
type declaredName struct {
	name     string
	isMember bool
	holder   string // "" stands for any
}

// Declaration returns where a variable is declared. Few compilers record that, so a global is
// also looked for by name in the embedded source, and found if just one line declares it.
func (m *Map) Declaration(variable spv.ID) Place {
	def := m.module.Def(variable)
	if def == nil || !m.module.HasDebugInfo {
		return Place{}
	}
	if p := m.declared().recorded[variable]; p.Known() {
		return p
	}
	// An OpLine further up is for something else, though it is still in scope.
	if at := def.Position(); at > 0 && m.module.Instructions[at-1].Opcode == spv.OpLine {
		return m.At(at)
	}
	for _, v := range m.module.Variables {
		if v.ID != variable {
			continue
		}
		// HLSL compilers name a member of an entry point's struct "output.color" or "out.var.COLOR".
		name := v.Name[strings.LastIndexByte(v.Name, '.')+1:]
		return m.find(declaredName{name: name, isMember: name != v.Name})
	}
	return Place{}
}

// MemberDeclaration returns the line of the embedded source that declares a member of a struct or block.
func (m *Map) MemberDeclaration(holder, member string) Place {
	if !m.module.HasDebugInfo {
		return Place{}
	}
	return m.find(declaredName{name: member, isMember: true, holder: holder})
}

func (m *Map) find(name declaredName) Place {
	var found Place
	for i, l := range m.declared().written[name] {
		if m.lines().at(l.place) == nil || i > 0 && l.place != found {
			return Place{}
		}
		found = l.place
	}
	return found
}

func (m *Map) declared() *declarations {
	if m.declarations == nil {
		m.declarations = &declarations{recorded: map[spv.ID]Place{}, written: map[declaredName][]*line{}}
		m.readRecorded()
		for _, text := range m.lines().texts {
			m.declarations.readWritten(text)
		}
	}
	return m.declarations
}

func (m *Map) readRecorded() {
	reader := newPlaceReader(m.module)
	for i := range m.module.Instructions {
		in := &m.module.Instructions[i]
		described := in
		switch debugInstruction(in) {
		case "DebugGlobalVariable":
		case "DebugDeclare":
			described = m.module.Def(namedID(in, "Local Variable"))
		default:
			continue
		}
		if described != nil {
			m.declarations.recorded[namedID(in, "Variable")] = reader.place(described, "Source", "Line", "Column")
		}
	}
}

var tokenPattern = pattern.Lazy(`\w+|\S`)

// readWritten takes a name as declared when a word or a closing brace, comma or colon comes before
// it, and the end of a declarator after it. That holds in GLSL, HLSL and Slang alike.
func (d *declarations) readWritten(text []line) {
	var (
		holders      []string // of each open brace; "" for a function's
		parentheses  int
		before, last string
		lastLine     *line
	)
	for i := range text {
		if !text[i].makesCode() {
			continue
		}
		for _, token := range tokenPattern().FindAllString(text[i].code, -1) {
			inDeclarator := isWord(last) && (isWord(before) || strings.ContainsAny(before, "},:>"))
			if inDeclarator && parentheses == 0 && strings.ContainsAny(token, ";[,:=") {
				d.note(last, holders, lastLine)
			}
			switch token {
			case "(":
				parentheses++
			case ")":
				parentheses = max(parentheses-1, 0)
			case "{":
				holders = append(holders, holderName(holders, before, last))
			case "}":
				holders = holders[:max(len(holders)-1, 0)]
			}
			before, last, lastLine = last, token, &text[i]
		}
	}
}

// holderName returns the name of the struct or block that a brace opens after these two tokens.
func holderName(outer []string, before, last string) string {
	if len(outer) > 0 || !isWord(before) || !isWord(last) {
		return ""
	}
	return last
}

func (d *declarations) note(name string, holders []string, at *line) {
	var keys []declaredName
	switch {
	case len(holders) == 0:
		keys = []declaredName{{name: name}}
	case len(holders) == 1 && holders[0] != "":
		keys = []declaredName{{name, true, holders[0]}, {name, true, ""}}
	}
	for _, key := range keys {
		d.written[key] = append(d.written[key], at)
	}
}

func isWord(token string) bool {
	return token != "" && (token[0] == '_' || 'a' <= token[0]|0x20 && token[0]|0x20 <= 'z')
}
