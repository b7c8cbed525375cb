package reflection

import (
	"slices"

	spv "github.com/spvdb/spvdb/spvparse"
)

func isGroup(in spv.Instruction) bool { return in.Opcode == spv.OpDecorationGroup }

func hasGroups(m *spv.Module) bool { return slices.ContainsFunc(m.Instructions, isGroup) }

// onMember gives the instruction that decorates a member as its key decorates an id.
var onMember = map[spv.Opcode]spv.Opcode{
	spv.OpDecorate:       spv.OpMemberDecorate,
	spv.OpDecorateString: spv.OpMemberDecorateString,
	spv.OpDecorateId:     spv.OpMemberDecorateIdEXT,
}

// withoutGroups returns the module's words with each group's decorations put on its targets.
func withoutGroups(m *spv.Module) []uint32 {
	words := slices.Clone(m.Words()[:m.Instructions[0].Offset()])
	ofGroup := map[spv.ID][]*spv.Instruction{}
	for i := range m.Instructions {
		in := &m.Instructions[i]
		switch d := in.Typed().(type) {
		case spv.InstDecorationGroup:
		case spv.InstGroupDecorate:
			for _, target := range d.Targets {
				for _, shared := range ofGroup[d.DecorationGroup] {
					words = appendRetargeted(words, shared.Opcode, shared, uint32(target))
				}
			}
		case spv.InstGroupMemberDecorate:
			for _, target := range d.Targets {
				for _, shared := range ofGroup[d.DecorationGroup] {
					words = appendRetargeted(words, onMember[shared.Opcode], shared, uint32(target.Type), target.Member)
				}
			}
		default:
			switch group := annotatedGroup(m, in); {
			case group == 0:
				words = append(words, in.Words()...)
			case in.Opcode != spv.OpName:
				ofGroup[group] = append(ofGroup[group], in)
			}
		}
	}
	return words
}

// annotatedGroup returns the group that an instruction names or decorates, or 0.
func annotatedGroup(m *spv.Module, in *spv.Instruction) spv.ID {
	if _, decorates := onMember[in.Opcode]; !decorates && in.Opcode != spv.OpName {
		return 0
	}
	target := m.Def(in.Arguments().At(0).ID())
	if target == nil || !isGroup(*target) {
		return 0
	}
	return target.Result
}

// appendRetargeted appends an instruction with the decoration of original, for another target.
func appendRetargeted(words []uint32, opcode spv.Opcode, original *spv.Instruction, target ...uint32) []uint32 {
	const wordCountShift = 16
	decoration := original.Words()[original.Arguments().At(1).Offset()-original.Offset():]
	count := uint32(1 + len(target) + len(decoration))
	words = append(words, count<<wordCountShift|uint32(opcode))
	words = append(words, target...)
	return append(words, decoration...)
}
