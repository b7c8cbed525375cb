package flow

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

func buildGraph(module []byte) (*Graph, error) {
	parsed, err := spv.Parse(module)
	if err != nil {
		return nil, err
	}
	p, err := Analyse(new(reflect.Module).ReflectAccepted(parsed, nil))
	if err != nil {
		return nil, err
	}
	m, err := BuildMemorySSA(p)
	if err != nil {
		return nil, err
	}
	return BuildDependenceGraph(m)
}

func TestInvariantsHoldInEveryModuleOfTheRepository(t *testing.T) {
	verified := 0
	for _, dir := range []string{"testdata", "internal"} {
		for _, path := range spvtest.Modules(t, spvtest.Repo(dir), 1) {
			if g, err := buildGraph(spvtest.Read(t, path)); err == nil { // some are broken on purpose
				require.NoError(t, g.Verify(), path)
				verified++
			}
		}
	}
	assert.Greater(t, verified, 300)
}

func TestInvariantsHoldInOutsideModules(t *testing.T) {
	spvtest.EachOutsideModule(t, func(t *testing.T, path string) {
		g, err := buildGraph(spvtest.Read(t, path))
		require.NoError(t, err, path)
		require.NoError(t, g.Verify(), path)
	})
}

// diamond writes a variable before a branch and on one arm, and then reads it and calls a function.
type diamond struct {
	*Graph
	entry, arm, join *Block
}

func newDiamond(t *testing.T) diamond {
	g, err := buildGraph(spvtest.Shader("Fragment", spvtest.Declare("in", "Input", "f32"), spvtest.Function("f", "OpNop"), `
		%v = OpVariable %ptr<Function,f32> Function; %x = OpLoad %f32 %in; OpStore %v %f32(0); %c = OpIsNan %bool %x
		OpSelectionMerge %join None; OpBranchConditional %c %arm %join
		%arm = OpLabel; OpStore %v %x; OpBranch %join
		%join = OpLabel; %y = OpLoad %f32 %v; %z = OpFNegate %f32 %y; %_ = OpFunctionCall %void %f`))
	require.NoError(t, err)
	require.NoError(t, g.Verify())
	blocks := g.Function(g.EntryPoints[0].Function).Blocks
	return diamond{g, blocks[0], blocks[1], blocks[2]}
}

func (d diamond) store() *Access     { return &d.Accesses(&d.arm.Code[1])[0] }
func (d diamond) load() *Access      { return &d.Accesses(&d.join.Code[1])[0] }
func (d diamond) phi() *Version      { return d.Merges(d.join)[0] }
func (d diamond) loaded() nodeID     { return d.leavesOf(d.join.Code[1].Result)[0] }
func (d diamond) negated() *interval { return &d.values[d.join.Code[2].Position()] }

// redirect sends all of a node's edges to another.
func (d diamond) redirect(from, to nodeID) {
	for i := range d.successors(from) {
		d.successors(from)[i] = to
	}
}

func TestVerifyFindsEachKindOfDamage(t *testing.T) {
	for name, c := range map[string]struct {
		damage func(d diamond)
		want   string
	}{
		"a stale load":    {func(d diamond) { d.load().Before = d.store().Before }, "reaches a use"},
		"a lost version":  {func(d diamond) { d.load().Before = nil }, "do not fit"},
		"a broken chain":  {func(d diamond) { d.store().After.Previous = d.phi() }, "does not follow"},
		"a lost input":    {func(d diamond) { d.phi().Inputs[0] = nil }, "has the input none"},
		"a wrong input":   {func(d diamond) { d.phi().Inputs[0] = d.phi().Inputs[1] }, "reaches a use"},
		"a lost result":   {func(d diamond) { *d.negated() = interval{} }, "has 0 leaves"},
		"a lost operand":  {func(d diamond) { d.redirect(d.loaded(), d.loaded()) }, "does not depend on"},
		"a lost port":     {func(d diamond) { d.sites[0].in.count-- }, "ports"},
		"an edge to port": {func(d diamond) { d.redirect(d.loaded(), d.sites[0].out.first) }, "only a call may"},
		"a lost phi": {func(d diamond) {
			d.load().Before = d.store().After
			clear(d.merged)
		}, "reaches a use"},
		"an edge across functions": {func(d diamond) {
			d.redirect(d.loaded(), d.bodies[d.sites[0].call.Callee.Index].out.first)
		}, "leaves its function"},
		"a lost condition": {func(d diamond) {
			d.redirect(d.leavesOf(d.entry.Condition())[0], d.loaded())
		}, "does not depend on the condition"},
		"a lost control dependence": {func(d diamond) {
			d.redirect(d.bodies[d.entry.Function.Index].branches.at(d.entry.Index), d.loaded())
		}, "control dependence"},
	} {
		d := newDiamond(t)
		c.damage(d)
		err := d.Verify()
		require.ErrorContains(t, err, c.want, name)
		assert.ErrorContains(t, err, "\nfunction ", name)
	}
}

func TestDump(t *testing.T) {
	d := newDiamond(t)
	dump := d.Dump(d.entry.Function)
	assert.Regexp(t, `OpStore %\d+ %\d+ ; %\d+ v2 -> v3\n`, dump)
	assert.Regexp(t, `v1 = phi \[v2 v3\] of %\d+\n +\d+ %\d+ = OpLoad %\d+ %\d+ ; %\d+ v1 ; \[`+d.loaded().String()+`\]\n`, dump)
	assert.Regexp(t, d.loaded().String()+` value at \d+ -> \[`+d.list(*d.negated())[0].String()+`\]\n`, dump)
}
