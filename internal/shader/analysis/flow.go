package analysis

import "github.com/spvdb/spvdb/internal/shader/flow"

// flowAnalyses build on one another, in this order.
type flowAnalyses struct {
	control lazy[*flow.Program]
	memory  lazy[*flow.Memory]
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
