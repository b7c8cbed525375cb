package flow

import (
	"fmt"

	spv "github.com/spvdb/spvdb/spvparse"
)

// versionChecker holds memory SSA to the definition of a reaching definition: on every live path
// back from a use, the first write or phi of its variable is the version that the use names. It
// knows nothing of dominance, by which the versions were made.
type versionChecker struct {
	*Memory
	atEnd   map[variableAt]*Version // the last that a block makes
	atStart map[variableAt]*Version // what a use further on expects to come into a block
	pending []variableAt
}

type variableAt struct {
	variable *Variable
	block    *Block
}

func (m *Memory) verifyVersions(f *Function) error {
	c := versionChecker{Memory: m, atEnd: map[variableAt]*Version{}, atStart: map[variableAt]*Version{}}
	for _, check := range []func(*Block) error{c.checkBlock, c.checkPhis} {
		for _, b := range f.Order {
			if !b.Live {
				continue
			}
			if err := check(b); err != nil {
				return err
			}
		}
	}
	for len(c.pending) > 0 {
		if err := c.checkPredecessors(pop(&c.pending)); err != nil {
			return err
		}
	}
	return nil
}

func (c *versionChecker) checkBlock(b *Block) error {
	for _, phi := range c.Merges(b) {
		c.atEnd[variableAt{phi.Variable, b}] = phi
	}
	for i := range b.Code {
		if err := c.checkAccesses(b, &b.Code[i]); err != nil {
			return fmt.Errorf("instruction %d: %w", b.Code[i].Position(), err)
		}
	}
	return nil
}

func (c *versionChecker) checkAccesses(b *Block, in *spv.Instruction) error {
	for _, a := range c.Accesses(in) {
		if (a.Before != nil) != a.Followed() || (a.After != nil) != (a.Followed() && a.Writes) {
			return fmt.Errorf("the versions of %s do not fit what it does", spellAccess(a))
		}
		// Phis are pruned where only a store to the whole variable would see them.
		killsAll := in.Opcode == spv.OpStore && len(a.Path) == 0
		if a.Before == nil || killsAll {
			continue
		}
		if err := c.expect(variableAt{a.Variable, b}, a.Before); err != nil {
			return err
		}
	}
	made := map[*Variable]*Version{} // a call may be given one variable twice
	for _, a := range c.Accesses(in) {
		if a.After == nil {
			continue
		}
		previous, again := made[a.Variable]
		if !again {
			previous = a.Before
		}
		if a.After.Variable != a.Variable || a.After.Block != b || a.After.Previous != previous {
			return fmt.Errorf("%v does not follow %v here", a.After, previous)
		}
		made[a.Variable], c.atEnd[variableAt{a.Variable, b}] = a.After, a.After
	}
	return nil
}

func (c *versionChecker) checkPhis(b *Block) error {
	for _, phi := range c.Merges(b) {
		if phi.Kind != Merged || phi.Block != b || len(phi.Inputs) != len(b.Predecessors) {
			return fmt.Errorf("%v is no phi of block %v", phi, b.ID)
		}
		for i, from := range b.Predecessors {
			if (phi.Inputs[i] != nil) != from.Takes(b) {
				return fmt.Errorf("%v has the input %v from block %v", phi, phi.Inputs[i], from.ID)
			}
			if !from.Takes(b) {
				continue
			}
			if err := c.expect(variableAt{phi.Variable, from}, phi.Inputs[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// expect checks that a variable holds this version after as much of the block as has been read.
func (c *versionChecker) expect(at variableAt, want *Version) error {
	held := c.atEnd[at]
	if held == nil {
		held = c.atStart[at]
	}
	switch held {
	case nil:
		c.atStart[at] = want
		c.pending = append(c.pending, at)
	case want:
	default:
		return fmt.Errorf("%v reaches a use of %v from block %v", held, want, at.block.ID)
	}
	return nil
}

func (c *versionChecker) checkPredecessors(at variableAt) error {
	want := c.atStart[at]
	if at.block.Index == 0 && (want.Kind != Initial || want.Variable != at.variable || want.Block != at.block) {
		return fmt.Errorf("the initial version of %v reaches a use of %v", at.variable.ID, want)
	}
	for _, from := range at.block.Predecessors {
		if !from.Takes(at.block) {
			continue
		}
		if err := c.expect(variableAt{at.variable, from}, want); err != nil {
			return err
		}
	}
	return nil
}
