package flow

import "math/bits"

// spread finds the nodes that one channel reaches from some seeds.
//
// What enters a function through a call must not leave by another call. So a node that is reached
// from a caller is "confined": its way back out is the callee's summary at that one call. This is
// the two-phase slicing of Horwitz, Reps and Binkley.
type spread struct {
	*Graph
	channel channels
	within  []bool // by Function.Index: the call tree; nil to stay in one function
	marks   []mark // by node
	reached []nodeID
	queue   []nodeID
	next    int
}

type mark struct {
	state reach
	from  nodeID // by which it was first reached; undefined for a seed
}

type reach uint8

const (
	unreached reach = iota
	confined
	free
)

func (g *Graph) newSpread(channel channels, tree []*Function) *spread {
	s := &spread{Graph: g, channel: channel, marks: make([]mark, len(g.nodes))}
	g.spend(len(g.nodes) / 8)
	if tree != nil {
		g.summarise(channel)
		s.within = make([]bool, len(g.Functions))
		for _, f := range tree {
			s.within[f.Index] = true
		}
	}
	return s
}

func (s *spread) reset() {
	for _, n := range s.reached {
		s.marks[n] = mark{}
	}
	s.reached, s.queue, s.next = s.reached[:0], s.queue[:0], 0
}

func (s *spread) has(n nodeID) bool { return s.marks[n].state != unreached }

func (s *spread) visit(n, from nodeID, state reach) {
	m := &s.marks[n]
	if m.state >= state {
		return
	}
	if m.state == unreached {
		m.from = from
		s.reached = append(s.reached, n)
	}
	m.state = state
	s.queue = append(s.queue, n)
}

func (s *spread) isWithin(n nodeID) bool {
	b := s.blockOf(n)
	return b == nil || s.within == nil || s.within[b.Function.Index]
}

func (s *spread) seed(n nodeID) {
	if n != undefined && s.isWithin(n) {
		s.visit(n, undefined, free)
	}
}

// run goes on, breadth first, from what has been visited since it last ran.
func (s *spread) run() {
	for ; s.next < len(s.queue); s.next++ {
		n := s.queue[s.next]
		state, at := s.marks[n].state, &s.nodes[n]
		targets := s.successors(n)
		s.spend(1 + len(targets))
		for _, target := range targets {
			if s.nodes[target].admits&s.channel != 0 && (at.block != 0 || s.isWithin(target)) {
				s.visit(target, n, state)
			}
		}
		switch {
		case at.kind == actualIn:
			s.enter(n, &s.sites[at.link], state)
		case at.kind == formalOut && state == free && s.within != nil:
			s.leave(n, &s.bodies[at.link])
		}
	}
}

func (s *spread) enter(n nodeID, call *site, state reach) {
	callee, port := &s.bodies[call.call.Callee.Index], int(n-call.in.first)
	if s.within != nil {
		s.visit(callee.in.at(port), n, confined)
	}
	passes := callee.passes[channelIndex(s.channel)][port]
	s.spend(len(passes))
	for _, out := range passes {
		s.visit(call.out.at(int(out)), n, state)
	}
}

func (s *spread) leave(n nodeID, callee *body) {
	s.spend(len(callee.sites))
	for _, index := range callee.sites {
		if call := &s.sites[index]; s.within[call.call.Block.Function.Index] {
			s.visit(call.out.at(int(n-callee.out.first)), n, free)
		}
	}
}

func channelIndex(c channels) int { return bits.TrailingZeros8(uint8(c)) }

// summarise works out which ports of each called function the channel passes between.
func (g *Graph) summarise(channel channels) {
	if g.summarised&channel != 0 || len(g.sites) == 0 {
		return
	}
	s := g.newSpread(channel, nil)
	for _, f := range g.CalleesFirst {
		body := &g.bodies[f.Index]
		if len(body.sites) == 0 {
			continue
		}
		passes := make([][]int32, body.in.count)
		for port := range passes {
			s.reset()
			s.seed(body.in.at(port))
			s.run()
			for _, n := range s.reached {
				if out := int(n - body.out.first); out >= 0 && out < body.out.count && !body.unchanged[out] {
					passes[port] = append(passes[port], int32(out))
				}
			}
			g.reserve(2 + len(passes[port])/4)
		}
		body.passes[channelIndex(channel)] = passes
	}
	g.summarised |= channel
}
