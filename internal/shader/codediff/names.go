package codediff

import (
	"cmp"
	"strconv"
	"strings"

	spv "github.com/spvdb/spvdb/spvparse"
)

const longestName = 60

// naming gives two matched ids one name, and no other id has it. An id with nothing better
// has its number in the new module, as spvdb dis shows it.
type naming struct {
	*Matching
	names [2]map[spv.ID]string
	uses  map[string]int
	// spelled holds the types and constants whose names say what they are, with those names.
	spelled [2]map[spv.ID]string
}

func (m *Matching) naming() *naming {
	n := &naming{Matching: m, uses: map[string]int{}}
	for _, side := range []int{newSide, oldSide} {
		v := m.versions[side]
		n.names[side], n.spelled[side] = map[spv.ID]string{}, map[spv.ID]string{}
		for _, in := range v.declarations {
			n.assign(side, in)
		}
		for _, f := range v.Functions {
			for _, list := range [][]*spv.Instruction{v.functions[f.ID].variables, v.functions[f.ID].code} {
				for _, in := range list {
					n.assign(side, in)
				}
			}
		}
	}
	return n
}

func (n *naming) assign(side int, in *spv.Instruction) {
	v, id := n.versions[side], in.Result
	if id == 0 || side == oldSide && v.isMatched(id) {
		return
	}
	name := n.spellValue(side, in)
	if name == "" || len(name) > longestName {
		name = n.debugName(side, id)
	} else {
		n.spelled[side][id] = name
	}
	if name == "" {
		return
	}
	if n.uses[name]++; n.uses[name] > 1 {
		name += "'" + strconv.Itoa(n.uses[name])
	}
	n.names[side][id] = "%" + name
}

// debugName starts with a letter, and has none of the marks that set other names apart.
func (n *naming) debugName(side int, id spv.ID) string {
	v := n.versions[side]
	name := v.DebugName(id)
	if side == newSide && name == "" {
		name = n.versions[oldSide].DebugName(n.oldID[id])
	}
	if builtIn := v.decorations[id].BuiltIn(); name == "" && builtIn.Known && v.Type(id) == nil {
		name = "gl_" + builtIn.V.String()
	}
	name, _, _ = strings.Cut(name, "(") // glslang adds a function's signature
	name = strings.NewReplacer(" ", "_", "'", "_", ":", "_").Replace(name[:min(len(name), longestName)])
	if name != "" && name[0] <= '9' {
		return "_" + name
	}
	return name
}

// spellValue returns a name such as vec4<f32> or f32(0.5), or "".
func (n *naming) spellValue(side int, in *spv.Instruction) string {
	v := n.versions[side]
	bare := func(id spv.ID) string { return strings.TrimPrefix(n.name(side, id), "%") }
	switch {
	case !v.isValue(in):
		return ""
	case in.Opcode == spv.OpExtInstImport:
		return "<" + strings.ReplaceAll(spv.As[spv.InstExtInstImport](in).Name, "'", "_") + ">"
	case v.Type(in.Result) != nil:
		return strings.NewReplacer(" ", "", "'", "_").Replace(v.Type(in.Result).Text)
	}
	var parts []string
	for op := range in.Arguments().All() {
		switch def := v.Def(op.ID()); {
		case !op.Kind().IsID():
			parts = append(parts, op.String())
		case def != nil && def.Opcode == spv.OpConstant:
			parts = append(parts, spv.As[spv.InstConstant](def).Value.String())
		default:
			parts = append(parts, bare(op.ID()))
		}
	}
	value := cmp.Or(strings.Join(parts, ","), strings.ToLower(strings.TrimPrefix(in.Opcode.String(), "OpConstant")))
	return bare(in.Type) + "(" + value + ")"
}

func (n *naming) name(side int, id spv.ID) string {
	if v := n.versions[side]; v.isMatched(id) {
		side, id = newSide, v.newID[id]
	}
	switch name := n.names[side][id]; {
	case name != "":
		return name
	case side == oldSide:
		return "%old:" + strconv.Itoa(int(id))
	}
	return id.String()
}

// speaksForItself reports whether each use of a declaration that one side lacks tells all about it.
func (n *naming) speaksForItself(side int, id spv.ID) bool {
	v := n.versions[side]
	return !v.isMatched(id) && n.uses[n.spelled[side][id]] == 1 && v.decorations[id] == nil
}
