package flow

import (
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Range holds every value that a number can take, NaN aside. An integer is read as its type says.
type Range struct {
	Low, High End
	// TakesInput says that getting to an end takes some input, where otherwise the local id is enough.
	TakesInput bool

	sources []Value // all that it is computed from, but for constants
}

// End is one end of a [Range].
type End struct {
	Value float64 // infinite where nothing bounds it
	// Reached says that the number can have this very value, as far as the module shows. Any other
	// end is only a bound, on which no finding may rest.
	Reached bool
	By      *spv.Instruction // that sets it, such as a clamp or the load of the local id; nil for a constant
}

// IsConstant reports whether the range holds one value.
func (r Range) IsConstant() bool { return r.Low.Value == r.High.Value }

func exactly(x float64) Range {
	return Range{Low: End{Value: x, Reached: true}, High: End{Value: x, Reached: true}}
}

// spanning is the range of an instruction that can give all from low to high.
func spanning(low, high float64, by *spv.Instruction) Range {
	return Range{Low: End{low, true, by}, High: End{high, true, by}, TakesInput: true}
}

// unbounded is the range of a value that is taken to pass any bound that the module sets.
func unbounded() Range { return spanning(math.Inf(-1), math.Inf(1), nil) }

// loosened returns the same bounds, of which neither is known to be reached.
func (r Range) loosened() Range {
	r.Low.Reached, r.High.Reached = false, false
	return r
}

func (r Range) sharesSource(others []Value) bool {
	return slices.ContainsFunc(r.sources, func(v Value) bool { return slices.ContainsFunc(others, v.overlaps) })
}

func (v Value) overlaps(other Value) bool {
	common := min(len(v.Path), len(other.Path))
	return v.ID == other.ID && v.Version == other.Version && slices.Equal(v.Path[:common], other.Path[:common])
}

func (r Range) isUnbounded() bool { return math.IsInf(r.Low.Value, -1) && math.IsInf(r.High.Value, 1) }

// RangeAt returns the range that a scalar has where an instruction of an entry point uses it. It
// follows variables and calls, and takes in the branches that lead there. e may be nil.
func (m *Memory) RangeAt(v Value, user *spv.Instruction, e *reflect.EntryPoint) Range {
	b := m.BlockAt(user.Position())
	if b == nil {
		return unbounded().loosened()
	}
	r := ranger{Memory: m, entry: e, fuel: 4 * maxTraceSteps}
	return r.guarded(v, m.typeOfPart(v), b)
}

// RoughRange is a quick [Memory.RangeAt] that heeds no test and no shared source. So an end that it
// gives as reached may not be, and one that an instruction sets and it lacks, RangeAt lacks too.
func (m *Memory) RoughRange(v Value, e *reflect.EntryPoint) Range {
	r := ranger{Memory: m, entry: e, fuel: maxTraceSteps, isRough: true}
	return r.of(v, m.typeOfPart(v))
}

// ranger answers one question. Each level of its recursion burns fuel.
type ranger struct {
	*Memory
	entry   *reflect.EntryPoint
	fuel    int
	isRough bool
	calls   []*Call // those that were entered by way of their results
	tests   []test  // that hold where the value is used
}

// test is a branch on the way to a use.
type test struct {
	condition spv.ID
	// If it must have gone one way, and compares a value with a constant, these say how.
	compared Value
	order    constant.Order
	bound    float64
	unsigned bool
	applied  bool
}

func (m *Memory) typeOfPart(v Value) *reflect.Type {
	t := m.ValueType(v.ID)
	if v.Version != nil {
		t = v.Version.Variable.Type
	}
	for _, index := range v.Path {
		t = t.Part(index)
	}
	return t
}

// guarded is the range of a value in a block. A test that it cannot apply may keep the value from its ends.
func (r *ranger) guarded(v Value, t *reflect.Type, b *Block) Range {
	if r.isRough {
		return r.of(v, t)
	}
	first := len(r.tests)
	r.addTests(b)
	result := r.of(v, t)
	for _, test := range r.tests[first:] {
		if !test.applied && result.sharesSource(r.sourcesOf(test.condition)) {
			result = result.loosened()
			break
		}
	}
	r.tests = r.tests[:first]
	return result
}

func (r *ranger) addTests(b *Block) {
	guards := r.Guards(b)
	for above, steps := b.Dominator, 0; above != nil && steps < maxTraceSteps; above, steps = above.Dominator, steps+1 {
		condition := above.Condition()
		if condition == 0 {
			continue
		}
		added := test{condition: condition}
		if i := slices.IndexFunc(guards, func(g Guard) bool { return g.Condition == condition }); i >= 0 {
			r.readComparison(&added, guards[i].Holds)
		}
		r.tests = append(r.tests, added)
	}
}

func (r *ranger) readComparison(t *test, holds bool) {
	def := r.Def(r.Origin(t.condition).ID)
	if def == nil {
		return
	}
	left, right := reflect.BinaryOperands(def)
	comparison, ok := constant.ComparisonOf(def.Opcode, r.ValueType(left).Scalar())
	if !ok {
		return
	}
	order := comparison.Order
	if !holds {
		order ^= constant.AnyOrder
	}
	bound, isConstant := r.Literal(r.Origin(right))
	if !isConstant {
		bound, isConstant = r.Literal(r.Origin(left))
		left, order = right, order.Mirrored()
	}
	if isConstant {
		t.compared, t.order, t.bound, t.unsigned = r.Origin(left), order, bound, !comparison.Signed
	}
}

// Literal returns the value of a constant that specialization cannot change.
func (m *Memory) Literal(v Value) (float64, bool) {
	c := m.Constant(v.ID)
	if c == nil || c.SpecDependent || len(v.Path) > 0 {
		return 0, false
	}
	n, known := c.Number()
	if !known {
		return 0, false
	}
	if n.Float {
		return n.Float64()
	}
	return constant.Number(n.Bits(), c.Type.Scalar(), n.Signed), true
}

// sourcesOf returns what a condition is computed from, as far back as is quickly told.
func (r *ranger) sourcesOf(condition spv.ID) []Value {
	if r.isRough {
		return nil
	}
	const most = 64
	sources := []Value{r.Origin(condition)}
	add := func(v Value) {
		if v = r.Trace(v); len(sources) < most && r.Constant(v.ID) == nil && !slices.ContainsFunc(sources, v.Same) {
			sources = append(sources, v)
		}
	}
	for i := 0; i < len(sources); i++ {
		v := sources[i]
		switch def := r.Def(v.ID); {
		case v.Version != nil:
			for _, input := range v.Version.Inputs {
				if input != nil {
					add(Value{Version: input, Path: v.Path})
				}
			}
		case def == nil:
		case def.Opcode == spv.OpLoad:
			add(r.memoryRead(def))
		default:
			for _, id := range reflect.Inputs(def) {
				add(Value{ID: id})
			}
			for _, access := range r.Accesses(def) {
				if access.Before != nil {
					add(Value{Version: access.Before})
				}
			}
		}
	}
	for i, v := range sources {
		if r.Place(v.ID).Variable == nil {
			sources[i].Path = nil
		}
	}
	return sources
}

// memoryRead stands for what a load reads, so that two loads of one variable, or of one member of a block, share a source.
func (r *ranger) memoryRead(load *spv.Instruction) Value {
	root, indexes := r.AccessPath(spv.As[spv.InstLoad](load).Pointer)
	if t := r.Pointee(root); t != nil && t.Opcode == spv.OpTypeStruct && len(indexes) > 0 {
		return Value{ID: root, Path: []int64{r.Constant(indexes[0]).Count().V}}
	}
	return Value{ID: root}
}

// of returns the range of a scalar of type t, narrowed by the tests that hold.
func (r *ranger) of(v Value, t *reflect.Type) Range {
	r.fuel--
	v = r.trace(v, &r.fuel)
	if x, ok := r.Literal(v); ok {
		return exactly(x)
	}
	if r.fuel <= 0 || !t.IsNumber() || r.Constant(v.ID) != nil {
		return unbounded().loosened()
	}
	result := r.unguarded(v, t)
	if !result.IsConstant() && !r.isRough {
		result.sources = append(slices.Clip(result.sources), Value{ID: v.ID, Version: v.Version})
	}
	if t.Opcode == spv.OpTypeInt {
		result = result.within(t.Number)
	}
	for i := range r.tests {
		test := &r.tests[i]
		readsAlike := t.Number.Float || !test.unsigned || result.Low.Value >= 0
		if test.order != 0 && readsAlike && test.compared.Same(v) {
			result = result.narrowed(test.order, test.bound, t.Opcode == spv.OpTypeInt)
			test.applied = true
		}
	}
	return result
}

// within gives up on an integer that may have wrapped round.
func (r Range) within(t spv.NumberType) Range {
	least, most := 0.0, math.Exp2(float64(t.Width))-1
	if t.Signed {
		least, most = -(most+1)/2, (most-1)/2
	}
	wraps := func(x float64) bool { return !math.IsInf(x, 0) && (x < least || x > most) }
	if wraps(r.Low.Value) || wraps(r.High.Value) {
		r.Low, r.High = End{Value: math.Inf(-1)}, End{Value: math.Inf(1)}
	}
	if !t.Signed && r.Low.Value < 0 {
		r.Low = End{Reached: r.Low.Reached}
		r.High = End{Value: math.Inf(1), Reached: r.Low.Reached}
	}
	return r
}

// narrowed keeps the values that compare with a bound in one of these ways.
func (r Range) narrowed(order constant.Order, bound float64, isInteger bool) Range {
	low, high := bound, bound
	switch {
	case order&constant.Equal != 0:
	case isInteger:
		low, high = bound+1, bound-1
	default:
		low, high = math.Nextafter(bound, math.Inf(1)), math.Nextafter(bound, math.Inf(-1))
	}
	if order&constant.Less == 0 || r.Low.Value == bound {
		r.Low.Value = max(r.Low.Value, low)
	}
	if order&constant.Greater == 0 || r.High.Value == bound {
		r.High.Value = min(r.High.Value, high)
	}
	if r.Low.Value > r.High.Value {
		return r.loosened()
	}
	return r
}

func (r *ranger) unguarded(v Value, t *reflect.Type) Range {
	if f := r.Receiver(v); f != nil {
		return r.ofArguments(f, v, t)
	}
	if v.Version != nil {
		if v.Version.Kind != Merged {
			return unbounded().loosened()
		}
		return r.ofMerge(v, t, v.Version.Block)
	}
	switch def := r.Def(v.ID); {
	case def == nil:
		return unbounded().loosened()
	case def.Opcode == spv.OpPhi:
		return r.ofMerge(v, t, r.BlockAt(def.Position()))
	case def.Opcode == spv.OpFunctionCall:
		return r.ofResult(r.CallAt(def), v, t)
	case def.Opcode == spv.OpLoad:
		return r.ofLoad(def, v.Path)
	default:
		return r.ofOperation(def, v.Path)
	}
}

// union is the range of a value that may be any of these.
func union(ranges []Range) Range {
	if len(ranges) == 0 {
		return unbounded().loosened()
	}
	all := ranges[0]
	for _, next := range ranges[1:] {
		if next.Low.Value < all.Low.Value || next.Low.Value == all.Low.Value && next.Low.Reached {
			all.Low = next.Low
		}
		if next.High.Value > all.High.Value || next.High.Value == all.High.Value && next.High.Reached {
			all.High = next.High
		}
		all.TakesInput, all.sources = true, slices.Concat(all.sources, next.sources)
	}
	return all
}

// ofMerge does not follow a value round a loop.
func (r *ranger) ofMerge(v Value, t *reflect.Type, join *Block) Range {
	if join == nil || join.Dominator == nil || join.IsHeader() && len(join.Loop.Latches) > 0 {
		return unbounded().loosened()
	}
	var arms []Range
	for _, from := range join.Predecessors {
		if !from.Takes(join) || r.fuel <= 0 {
			continue
		}
		arm := r.guarded(r.incoming(v, join, from), t, from)
		if from.Condition() != 0 && arm.sharesSource(r.sourcesOf(from.Condition())) {
			arm = arm.loosened()
		}
		arms = append(arms, arm)
	}
	if r.fuel <= 0 {
		return unbounded().loosened()
	}
	merged := union(arms)
	merged.sources = slices.Concat(merged.sources, r.sourcesOf(join.Dominator.Condition()))
	return merged
}

func (r *ranger) ofArguments(f *Function, v Value, t *reflect.Type) Range {
	callers, entered := f.Callers, r.calls
	if last := len(entered) - 1; last >= 0 && entered[last].Callee == f {
		callers, r.calls = entered[last:], slices.Clone(entered[:last])
		defer func() { r.calls = entered }()
	} else if f.Linkage.Known {
		return unbounded().loosened()
	}
	var given []Range
	for _, call := range callers {
		if !call.Block.Live || r.entry != nil && !slices.Contains(r.entry.Functions, call.Block.Function.Function) {
			continue
		}
		argument, ok := r.passed(v, call, &r.fuel)
		if !ok || r.fuel <= 0 {
			return unbounded().loosened()
		}
		given = append(given, r.apart(argument, t, call.Block))
	}
	return union(given)
}

// apart is [ranger.guarded] in another function, where the tests so far may be of another call's values.
func (r *ranger) apart(v Value, t *reflect.Type, b *Block) Range {
	tests := r.tests
	r.tests = nil
	result := r.guarded(v, t, b)
	r.tests = tests
	return result
}

func (r *ranger) ofResult(call *Call, v Value, t *reflect.Type) Range {
	if call == nil || call.Opaque() {
		return unbounded().loosened()
	}
	r.calls = append(r.calls, call)
	var returned []Range
	for _, b := range call.Callee.Order {
		if b.Live && b.Returned() != 0 {
			returned = append(returned, r.apart(Value{ID: b.Returned(), Path: v.Path}, t, b))
		}
	}
	r.calls = r.calls[:len(r.calls)-1]
	return union(returned)
}

func (r *ranger) ofLoad(load *spv.Instruction, part []int64) Range {
	place := r.Place(spv.As[spv.InstLoad](load).Pointer)
	result := unbounded()
	switch v := place.Variable; {
	case v == nil:
	case v.Followed || v.Class == spv.StorageClassWorkgroup:
		result = result.loosened() // it holds what the shader put there
	case v.Global != nil && r.entry != nil:
		path, known := r.constantPath(place.Path, &r.fuel)
		if count := idCount(v.Global, append(path, part...), r.entry); known && count > 0 {
			result = spanning(0, float64(count-1), load)
			result.TakesInput = false
		}
	}
	if !r.isRough {
		result.sources = []Value{r.memoryRead(load)}
	}
	return result
}

// idCount returns how many values a part of the local id takes, or 0 for anything else.
func idCount(v *reflect.Variable, path []int64, e *reflect.EntryPoint) int64 {
	switch builtIn := v.Decorations.BuiltIn(); {
	case !builtIn.Known || e.LocalSizeIsDefault:
	case builtIn.V == spv.BuiltInLocalInvocationIndex:
		return localSize(e, 0) * localSize(e, 1) * localSize(e, 2)
	case builtIn.V == spv.BuiltInLocalInvocationId && len(path) == 1 && path[0] >= 0:
		return localSize(e, int(path[0]))
	}
	return 0
}
