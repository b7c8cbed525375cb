package lint

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/source"
	"github.com/spvdb/spvdb/internal/shader/trial"
	spv "github.com/spvdb/spvdb/spvparse"
)

var sharedRace = &Rule{
	Rule: finding.Rule{
		Name:     "shared-race",
		Family:   finding.LintRules,
		Severity: finding.Error,
		Summary:  "Two invocations use one place in shared memory with no barrier between, and one writes.",
		Help: "Invocations do not run in step, however few they are, and a memory barrier alone makes none wait. So a write " +
			"needs a workgroup barrier between it and any other invocation's access to the same place, unless both are atomic. " +
			"That holds for a write after a read too, as when a loop loads its next tile.\n\n" +
			"The finding names two local ids that collide. It is a warning if it rests on the default of a specialization " +
			"constant, if data picks the invocations that write, or if they write the same value.\n\n" +
			"The rule is quiet about an index that comes from outside the shader or from memory, about slots that are picked " +
			"by subgroup, about accesses that a subgroup barrier parts, and about invocations that all store one constant.",
	},
	Example: Example{
		Stage: "comp",
		Bad: `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float v[]; };
shared float tile[64];
void main() {
    uint id = gl_LocalInvocationIndex;
    tile[id] = v[gl_GlobalInvocationID.x];
    v[gl_GlobalInvocationID.x] = tile[63 - id];
}
`,
		Good: `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float v[]; };
shared float tile[64];
void main() {
    uint id = gl_LocalInvocationIndex;
    tile[id] = v[gl_GlobalInvocationID.x];
    barrier();
    v[gl_GlobalInvocationID.x] = tile[63 - id];
}
`,
	},
	check: func(p *pass) error {
		for _, e := range p.EntryPoints {
			if !usesSharedMemory(e) || isAlone(e) {
				continue
			}
			if err := p.checkRaces(e); err != nil {
				return err
			}
		}
		return nil
	},
}

// checkRaces tells each line of a variable once, as one missing barrier makes many pairs.
func (p *pass) checkRaces(e *reflect.EntryPoint) error {
	t, err := p.try(e)
	if err != nil || len(t.Races) == 0 {
		return err
	}
	d := t.divergence
	if d == nil {
		if d, err = t.graph.AnalyseDivergence(e, flow.Workgroup); err != nil {
			return err
		}
	}
	races := slices.DeleteFunc(slices.Clone(t.Races), func(r trial.Race) bool { return storeOneConstant(t.graph, r) })
	for i := range races {
		races[i].Proven = races[i].Proven && !writeAlike(t, d, races[i])
	}
	type line struct {
		variable *reflect.Variable
		place    source.Place
		at       *spv.Instruction
	}
	lineOf := func(race trial.Race, access trial.Access) line {
		if place := p.places.At(access.At.Position()); place.Known() {
			return line{variable: race.Variable, place: place.WholeLine()}
		}
		return line{variable: race.Variable, at: access.At}
	}
	told := map[line]bool{}
	for _, isProven := range []bool{true, false} {
		for _, race := range races {
			if race.Proven != isProven {
				continue
			}
			first, second := lineOf(race, race.First), lineOf(race, race.Second)
			if !told[first] && !told[second] {
				p.report(p.raceFinding(e, t, race))
			}
			told[first], told[second] = true, true
		}
	}
	return nil
}

// stored returns the value that an access stores, or 0 if it is no plain store.
func stored(access trial.Access) spv.ID {
	if access.At.Opcode != spv.OpStore {
		return 0
	}
	return spv.As[spv.InstStore](access.At).Object
}

func storeOneConstant(g *flow.Graph, race trial.Race) bool {
	first, second := g.Origin(stored(race.First)), g.Origin(stored(race.Second))
	return g.Constant(first.ID) != nil && first.Same(second)
}

// writeAlike reports whether the race is only over a value that several invocations store, and all agree on.
func writeAlike(t *tried, d *flow.Divergence, race trial.Race) bool {
	isAgreed := func(access trial.Access) bool {
		byMany := func(r trial.Race) bool { return r.First.At == access.At && r.Second.At == access.At }
		return stored(access) != 0 && !d.VariesAt(stored(access), access.At) && slices.ContainsFunc(t.Races, byMany)
	}
	if race.First.Writes && race.Second.Writes {
		return race.First.At == race.Second.At && isAgreed(race.First)
	}
	return !race.Second.Writes && isAgreed(race.First)
}

func accessVerb(access trial.Access) string {
	switch {
	case access.Atomic && access.Writes:
		return "atomically updates"
	case access.Writes:
		return "writes"
	}
	return "reads"
}

func (p *pass) raceFinding(e *reflect.EntryPoint, t *tried, race trial.Race) diagnostic {
	name := race.Variable.Label()
	f := diagnostic{entry: e, at: race.Second.At, subject: name, unsure: !race.Proven}
	f.message = fmt.Sprintf("one invocation %s %s where another %s it, with no barrier between",
		accessVerb(race.Second), name, accessVerb(race.First))
	f.witness = fmt.Sprintf("%s %s %s%s, which %s %s%s", t.invocation(race.Second.Invocation), accessVerb(race.Second), name, race.Part,
		t.invocation(race.First.Invocation), accessVerb(race.First), p.given(race.Witness))
	if race.First.At == race.Second.At {
		f.advice = "give each invocation a place of its own, or let only one write"
		return f
	}
	f.cause, f.because = race.First.At, "the other invocation "+accessVerb(race.First)+" it here"
	switch {
	case race.Unfenced != nil:
		f.advice = "have the barrier between the two order shared memory, as barrier() and GroupMemoryBarrierWithGroupSync() do"
	case p.onOneLine(f.at, f.cause):
		f.advice = "use an atomic; or read into a variable, and write it after a barrier"
	default:
		f.advice = "put a barrier between the two, where the whole workgroup reaches it"
	}
	return f
}
