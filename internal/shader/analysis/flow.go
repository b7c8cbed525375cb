package analysis

import "github.com/spvdb/spvdb/internal/shader/flow"

// flowAnalyses build on one another, in this order.
type flowAnalyses struct {
	control  lazy[*flow.Program]
	memory   lazy[*flow.Memory]
	graph    lazy[*flow.Graph]
	verdicts lazy[*flow.Verdicts]
}

// Flow returns the module's control flow.
func (u *Unit) Flow() (*flow.Program, error) {
	return u.flow.control.get("the analysis of control flow", func() (*flow.Program, error) {
		m, err := u.Reflection()
		if err != nil {
			return nil, err
		}
		return flow.Analyse(m)
	})
}

// Memory returns how values pass through the module's variables.
func (u *Unit) Memory() (*flow.Memory, error) {
	return u.flow.memory.get("the analysis of variables", func() (*flow.Memory, error) {
		p, err := u.Flow()
		if err != nil {
			return nil, err
		}
		return flow.FollowMemory(p)
	})
}

// Dependence returns what each of the module's values and blocks depends on.
func (u *Unit) Dependence() (*flow.Graph, error) {
	return u.flow.graph.get("the analysis of dependence", func() (*flow.Graph, error) {
		m, err := u.Memory()
		if err != nil {
			return nil, err
		}
		return flow.Connect(m)
	})
}

// Uniformity returns where neighbouring invocations can disagree about getting somewhere.
func (u *Unit) Uniformity() (*flow.Verdicts, error) {
	return u.flow.verdicts.get("the analysis of uniformity", func() (*flow.Verdicts, error) {
		g, err := u.Dependence()
		if err != nil {
			return nil, err
		}
		return g.Judge()
	})
}
