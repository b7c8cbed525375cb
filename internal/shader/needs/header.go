package needs

import spv "github.com/spvdb/spvdb/spvparse"

// header holds the instructions at the top of a module, for needs to point at.
type header struct {
	capabilities map[spv.Capability]*spv.Instruction
	extensions   map[string]*spv.Instruction
	entries      []*spv.Instruction
	modes        map[entryMode]*spv.Instruction
}

type entryMode struct {
	function spv.ID
	mode     spv.ExecutionMode
}

func readHeader(m *spv.Module) header {
	h := header{
		capabilities: map[spv.Capability]*spv.Instruction{},
		extensions:   map[string]*spv.Instruction{},
		modes:        map[entryMode]*spv.Instruction{},
	}
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if class := in.Opcode.Class(); class != spv.ClassModeSetting && class != spv.ClassExtension {
			break
		}
		switch d := in.Typed().(type) {
		case spv.InstCapability:
			h.capabilities[d.Capability] = in
		case spv.InstExtension:
			h.extensions[d.Name] = in
		case spv.InstEntryPoint, spv.InstConditionalEntryPointINTEL:
			h.entries = append(h.entries, in)
		case spv.InstExecutionMode:
			h.modes[entryMode{d.EntryPoint, d.Mode}] = in
		case spv.InstExecutionModeId:
			h.modes[entryMode{d.EntryPoint, d.Mode}] = in
		}
	}
	return h
}
