package symbolic

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Output is an output variable, or a member of an output block.
type Output struct {
	Entry       *reflect.EntryPoint
	Variable    *reflect.Variable
	Member      *reflect.Field // nil for the whole variable
	MemberIndex int
	Type        *reflect.Type
	// Parts has an item for each component, column or element, or one for any other type.
	Parts []OutputPart

	variable int
}

// OutputPart says what became of a part of an [Output] where the stage hands it on.
type OutputPart struct {
	Written bool             // some of it, on some path
	Exit    *spv.Instruction // a return or emit that a path reaches without writing all of it; else nil
	// Condition is a test that decides whether it is written. It is nil if reaching Exit is enough.
	Condition *spv.Instruction
}

// keepsOutputs is false for the stages whose invocations write each other's outputs.
func (m *machine) keepsOutputs() bool {
	return m.entry != nil && m.entry.Is(spv.ExecutionModelVertex, spv.ExecutionModelTessellationEvaluation,
		spv.ExecutionModelGeometry, spv.ExecutionModelFragment)
}

// copiesOutputs reports whether the language returns outputs in a struct, which the compiler copies.
func (m *machine) copiesOutputs() bool {
	language := m.SourceLanguage.V
	return language == spv.SourceLanguageHLSL || language == spv.SourceLanguageSlang
}

func (m *machine) isOutput(def *spv.Instruction) bool {
	return def != nil && m.typeOf(def).StorageClass.V == spv.StorageClassOutput
}

// declareGlobals starts the state. Unless the code runs from the start of its entry point, nothing is known of it.
func (m *machine) declareGlobals(fromStart bool) {
	m.state = state{when: always, slots: m.spareSlots()}
	m.outputs = nil
	if m.counts {
		m.slots = append(m.slots, value{form: concrete})
		if !fromStart {
			m.slots[countSlot] = m.doubt()
		}
	}
	m.spend(len(m.Variables) / copiesPerStep)
	for _, v := range m.Variables {
		def := m.Def(v.ID)
		isOutput := v.StorageClass == spv.StorageClassOutput && m.keepsOutputs()
		if def.Opcode != spv.OpVariable || v.StorageClass != spv.StorageClassPrivate && !isOutput {
			continue
		}
		content := m.doubt()
		if fromStart && !v.Decorations.Has(spv.DecorationLinkageAttributes) {
			content = m.initialContent(def)
		}
		m.slots = append(m.slots, value{})
		m.registers[def.Position()] = m.declare(def, len(m.slots)-1, content)
	}
	m.globals = len(m.slots)
	if fromStart && m.keepsOutputs() {
		m.listOutputs()
	}
}

func (m *machine) listOutputs() {
	for i := range m.entry.Interface {
		item := &m.entry.Interface[i]
		to := m.get(item.Variable.ID)
		if item.Path != "" || !item.IsOutput() || to.form != tracked {
			continue
		}
		v := item.Variable
		whole := Output{Entry: m.entry, Variable: v, Type: v.Type, variable: m.pointers[to.bits].variable}
		if v.Type.Opcode != spv.OpTypeStruct {
			m.addOutput(whole)
		}
		for j := range v.Type.Fields {
			member := whole
			member.Member, member.Type, member.MemberIndex = &v.Type.Fields[j], v.Type.Fields[j].Type, j
			m.addOutput(member)
		}
	}
}

func (m *machine) addOutput(o Output) {
	count := m.partCount(o.Type)
	if count == 0 || count > mostParts {
		count = 1
	}
	m.spend(int(count))
	o.Parts = make([]OutputPart, count)
	m.outputs = append(m.outputs, &o)
}

// intoOutput decides whose fault an unset value in an output is. One that only passed through on its way from
// the output itself, a parameter or a returned struct leaves the output unwritten. Any other was read too early.
func (m *machine) intoOutput(v value) value {
	if v.unset == never {
		return v
	}
	source := &m.Instructions[v.origin]
	fault := Fault{Kind: Uninitialized, Source: source}
	switch {
	case source.Opcode == spv.OpLoad && m.isOutput(m.Def(m.Root(spv.As[spv.InstLoad](source).Pointer))):
		return v
	case m.copiesOutputs():
		target, stored := reflect.BinaryOperands(m.current)
		if m.DebugName(target) != reflect.EntryPointResult {
			return v
		}
		if returned := m.Def(stored); returned != nil && m.BlockAt(returned.Position()) != nil {
			fault.At = returned // the store has the line of the function's heading
		}
	case source.Opcode != spv.OpUndef && !m.isNamedRead(source):
		return v
	}
	result := v.bare()
	result.faults = m.unite(v.faults, m.raise(m.orSpoiled(v.unset, v.origin, v.faults), fault))
	return result
}

// handOn notes what the outputs lack, where the next stage gets them.
func (m *machine) handOn() {
	for _, o := range m.outputs {
		target := m.variables[o.variable]
		content := m.slots[target.slot]
		if o.Member != nil {
			content = m.part(content, o.MemberIndex)
		}
		m.report(m.faultsIn(content))
		m.spend(len(o.Parts))
		for i := range o.Parts {
			switch {
			case target.escaped || !content.tainted():
				o.Parts[i].Written = true
			case len(o.Parts) == 1:
				m.checkOutput(&o.Parts[i], content)
			default:
				m.checkOutput(&o.Parts[i], m.part(content, i))
			}
		}
	}
}

func (m *machine) checkOutput(part *OutputPart, content value) {
	unset := m.unsetIn(content)
	part.Written = part.Written || unset.all != always
	if part.Exit == nil && unset.any != never && m.possible(unset.any, false) {
		part.Exit, part.Condition = m.current, m.decidingTest(unset.any)
	}
}

// emit hands on a vertex, which leaves every output undefined.
func (m *machine) emit() {
	m.handOn()
	for _, o := range m.outputs {
		m.slots[m.variables[o.variable].slot] = m.unsetValue(m.Def(o.Variable.ID))
	}
}

// dropOutputs is for paths whose outputs go nowhere, or to a place that the run does not model.
func (m *machine) dropOutputs() {
	for _, o := range m.outputs {
		slot := &m.slots[m.variables[o.variable].slot]
		*slot = m.forget(*slot)
	}
}

func (m *machine) keepUnwrittenOutputs() {
	for _, o := range m.outputs {
		if slices.ContainsFunc(o.Parts, func(p OutputPart) bool { return p.Exit != nil }) {
			m.results.Outputs = append(m.results.Outputs, o)
		}
	}
}
