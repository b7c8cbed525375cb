package analysis

import "github.com/spvdb/spvdb/internal/shader/flow"

// flowAnalyses build on one another.
type flowAnalyses struct {
	control        lazy[*flow.Program]
	memory         lazy[*flow.Memory]
	graph          lazy[*flow.Graph]
	uniformity     lazy[*flow.Uniformity]
	dependencies   lazy[[]flow.Dependency]
	dependentReads lazy[*flow.DependentReads]
	executed       lazy[[]flow.Executed]
}

// buildOn is an analysis that takes the result of another.
func buildOn[A, B any](l *lazy[B], what string, first func() (A, error), next func(A) (B, error)) (B, error) {
	return l.get(what, func() (result B, err error) {
		earlier, err := first()
		if err != nil {
			return result, err
		}
		return next(earlier)
	})
}

// Flow returns the module's control flow.
func (u *Unit) Flow() (*flow.Program, error) {
	return buildOn(&u.flow.control, "the analysis of control flow", u.Reflection, flow.Analyse)
}

// Memory returns how values pass through the module's variables.
func (u *Unit) Memory() (*flow.Memory, error) {
	return buildOn(&u.flow.memory, "the analysis of variables", u.Flow, flow.BuildMemorySSA)
}

// Dependence returns what each of the module's values and blocks depends on.
func (u *Unit) Dependence() (*flow.Graph, error) {
	return buildOn(&u.flow.graph, "the analysis of dependence", u.Memory, flow.BuildDependenceGraph)
}

// Uniformity returns where neighbouring invocations can disagree about getting somewhere.
func (u *Unit) Uniformity() (*flow.Uniformity, error) {
	return buildOn(&u.flow.uniformity, "the analysis of uniformity", u.Dependence, (*flow.Graph).AnalyseUniformity)
}

// Dependencies returns what can affect each output.
func (u *Unit) Dependencies() ([]flow.Dependency, error) {
	return buildOn(&u.flow.dependencies, "the search for what affects outputs", u.Dependence, (*flow.Graph).Dependencies)
}

// DependentReads returns which sample each value is computed from.
func (u *Unit) DependentReads() (*flow.DependentReads, error) {
	return buildOn(&u.flow.dependentReads, "the search for dependent reads", u.Dependence, (*flow.Graph).FindDependentReads)
}

// Executed returns the work of each function, with known trip counts taken in.
func (u *Unit) Executed() ([]flow.Executed, error) {
	return buildOn(&u.flow.executed, "the count of executed instructions", u.Flow, func(p *flow.Program) ([]flow.Executed, error) {
		if !p.HasLoops() {
			return p.Executed(nil), nil
		}
		memory, err := u.Memory()
		if err != nil {
			return nil, err
		}
		return flow.Bounded(func() ([]flow.Executed, error) { return p.Executed(memory.TripCount), nil })
	})
}
