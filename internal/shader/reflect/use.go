package reflect

// use is what the latest traversal that came by a variable reaches of it.
type use struct {
	visit   int
	members []reach
	whole   bool // everything in it is reached
}

// reach is how much of a member a call tree reaches.
type reach uint8

const (
	unreached reach = iota
	reachedPartly
	reachedWholly
)

// markUse returns the variables that a call tree reaches, and leaves in each its use by that tree.
func (m *Module) markUse(visit int, tree []*Function) (used []*Variable) {
	if len(tree) > 0 {
		used = make([]*Variable, 0, len(tree[0].variables))
	}
	for _, f := range tree {
		for _, v := range f.variables {
			for ; v != nil && v.use.visit != visit && m.spendRow(len(v.Members)); v = m.variables.get(v.Initializer) {
				v.use = use{visit: visit, members: make([]reach, len(v.Members))}
				used = append(used, v)
			}
		}
		m.spend(len(f.variables) + len(f.touches))
	}
	for _, f := range tree {
		for _, t := range f.touches {
			// A shared helper also holds touches of variables that only other entry points pass to it.
			if t.variable.use.visit == visit && m.refusal == nil {
				m.spend(t.mark())
			}
		}
	}
	for _, v := range used {
		v.Accessed = true
		for i, how := range v.use.members {
			v.Members[i].Accessed = v.Members[i].Accessed || how != unreached
		}
	}
	return used
}

// mark flags what the touch reaches, and returns how many members it had to visit inside it.
func (t touch) mark() int {
	members, u := t.variable.Members, &t.variable.use
	if u.whole || t.member != wholeVariable && u.members[t.member] == reachedWholly {
		return 0
	}
	for i := t.member; i != wholeVariable && u.members[i] == unreached; i = members[i].parent {
		u.members[i] = reachedPartly
	}
	if !t.inside {
		return 0
	}
	inside := u.members
	if t.member == wholeVariable {
		u.whole = true
	} else {
		inside = inside[t.member:members[t.member].end]
	}
	for i := range inside {
		inside[i] = reachedWholly
	}
	return len(inside)
}
