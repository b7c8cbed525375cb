package tables

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/flow"
	spv "github.com/spvdb/spvdb/spvparse"
)

type dependency = flow.Dependency

var outputDependencies = rel.Define(rel.Relation{
	Name: "output_dependencies", Storage: rel.OnDemand, Typical: 8,
	Doc: "One row per output of an entry point and input, binding or push constant block that can affect it: " +
		"by its value, or by deciding a branch or a discard.",
	Example: "SELECT b.name, count(*) AS outputs FROM output_dependencies JOIN bindings b USING (module_id, variable_id) GROUP BY b.name",
}, (*analysis.Unit).Dependencies, slices.Concat(
	rel.Lift(func(d dependency) entryPoint { return d.Entry }, entryID),
	[]rel.Field[dependency]{
		rel.ID("output_id", "A stage output, a payload, or a buffer or image that is written. NULL for an effect with no "+
			"variable, such as a store through a buffer address, a traced ray, or a discard in a shader with no output.",
			dependency.OutputID),
		rel.ID("variable_id", "The variable that can affect it.", func(d dependency) spv.ID { return d.Input.ID }),
	},
)...)

type entryCost struct {
	entry    entryPoint
	function *flow.Function // nil for a data graph
	flow.Cost
}

func entryCostsOf(p *flow.Program) []entryCost {
	costs := p.Costs()
	list := make([]entryCost, len(p.EntryPoints))
	for i, e := range p.EntryPoints {
		list[i].entry = e
		if f := p.Function(e.Function); f != nil {
			list[i].function, list[i].Cost = f, costs[f.Index]
		}
	}
	return list
}

func workColumn(kind flow.Work, doc string) rel.Field[entryCost] {
	return rel.MaybeInt(kind.String(), doc, func(c entryCost) maybe.Int { return c.Counts[kind] })
}

func executedColumn(kind flow.Work, doc string, get func(flow.Executed) maybe.Int) rel.Field[entryCost] {
	return rel.Lazy((*analysis.Unit).Executed, rel.MaybeInt("executed_"+kind.String(), doc,
		func(c rel.With[entryCost, []flow.Executed]) maybe.Int {
			if c.Item.function == nil {
				return maybe.Int{}
			}
			return get(c.Analysis[c.Item.function.Index])
		}))
}

var entryPointCosts = defineFlow(rel.Relation{
	Name: "entry_point_costs", Key: []string{"entry_id"}, Typical: 1,
	Doc: "One row per entry point, with every call expanded. Each loop counts once, except in the `executed_` columns. " +
		"A count is NULL if recursion makes it endless, or if it is past 63 bits.",
	Example: "SELECT path, instructions, samples FROM files JOIN entry_point_costs USING (module_id) ORDER BY instructions DESC LIMIT 5",
}, entryCostsOf, slices.Concat(
	rel.Lift(func(c entryCost) entryPoint { return c.entry }, entryID),
	[]rel.Field[entryCost]{
		workColumn(flow.Instructions, "Rows of `code`."),
		workColumn(flow.Arithmetic, "Arithmetic, bit, comparing, converting, derivative and maths library instructions."),
		workColumn(flow.Samples, "Samples, gathers and fetches."),
		workColumn(flow.Loads, "OpLoad, of local variables too, and reads of storage images."),
		workColumn(flow.Stores, "OpStore, and writes to storage images."),
		workColumn(flow.Atomics, "Atomic instructions."),
		workColumn(flow.Barriers, "Control and memory barriers."),
		workColumn(flow.Branches, "Conditional branches and switches."),
		workColumn(flow.Loops, "Rows of `loops`."),
		rel.MaybeInt("max_loop_depth", "The deepest nest of loops, through calls.", func(c entryCost) maybe.Int { return c.MaxLoopDepth }),
		workColumn(flow.Discards, "OpKill, OpTerminateInvocation and OpDemoteToHelperInvocation."),
		executedColumn(flow.Instructions, "`instructions`, each as often as the `trip_count` of the loops around it says, through calls. "+
			"A loop whose count is unknown counts once, and so does each side of a branch.",
			func(e flow.Executed) maybe.Int { return e.Instructions }),
		executedColumn(flow.Arithmetic, "`arithmetic`, counted in that way.", func(e flow.Executed) maybe.Int { return e.Arithmetic }),
		executedColumn(flow.Samples, "`samples`, counted in that way.", func(e flow.Executed) maybe.Int { return e.Samples }),
		workColumn(flow.Arithmetic16, "The `arithmetic` on numbers of 16 bits or fewer. This and the next three add up to `arithmetic`. "+
			"They go by an instruction's result, and by the operands of a comparison."),
		workColumn(flow.ArithmeticMediump, "The `arithmetic` that is `RelaxedPrecision`, which a device may do in 16 bits or in 32."),
		workColumn(flow.Arithmetic32, "The `arithmetic` that has 32 bits on every device, and that on Booleans."),
		workColumn(flow.Arithmetic64, "The `arithmetic` on numbers of more than 32 bits."),
	},
)...)
