package flow

// IsReducible reports whether each loop has one way in.
func (f *Function) IsReducible() bool {
	if len(f.Loops) == 0 {
		return true
	}
	passed := make([]bool, len(f.Blocks))
	for _, b := range f.Order {
		passed[b.Index] = true
		for _, next := range b.Successors {
			entersAside := !next.Loop.Contains(b) && (!next.IsHeader() || !next.Loop.Parent.Contains(b))
			if entersAside || passed[next.Index] && !b.IsBackEdge(next) {
				return false
			}
		}
	}
	return true
}

// Region returns the loop's place in [Function.Regions]. A nil loop stands for the whole function.
func (l *Loop) Region() int {
	if l == nil {
		return 0
	}
	return 1 + l.Index
}

// Regions returns the blocks of a reducible function, then of each loop, in the order to run them.
// A loop within one appears as its header.
func (f *Function) Regions() [][]*Block {
	if len(f.Loops) == 0 {
		return [][]*Block{f.Order}
	}
	all := make([][]*Block, 1+len(f.Loops))
	for _, b := range f.Order {
		all[b.Loop.Region()] = append(all[b.Loop.Region()], b)
		if b.IsHeader() {
			all[b.Loop.Parent.Region()] = append(all[b.Loop.Parent.Region()], b)
		}
	}
	return all
}
