package match

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// scope says which instructions the stages and loops of a search take in.
type scope struct {
	Options
	unit   *analysis.Unit
	module *reflect.Module

	program                 *flow.Program // with the two below, at first use
	searched, calledInALoop []bool        // by function
}

func (s *scope) holds(in *spv.Instruction) (bool, error) {
	if len(s.Stages) == 0 && !s.InLoop {
		return true, nil
	}
	f := s.module.FunctionAt(in.Position())
	if f == nil {
		return !s.InLoop && slices.ContainsFunc(s.module.EntryPoints, func(e *reflect.EntryPoint) bool { return e.Is(s.Stages...) }), nil
	}
	if s.program == nil {
		if err := s.followCalls(); err != nil {
			return false, err
		}
	}
	return s.searched[f.Index] && (!s.InLoop || s.calledInALoop[f.Index] || repeats(s.program.BlockAt(in.Position()))), nil
}

func (s *scope) followCalls() (err error) {
	if s.program, err = s.unit.Flow(); err != nil {
		return err
	}
	count := len(s.program.Functions)
	s.searched, s.calledInALoop = slices.Repeat([]bool{len(s.Stages) == 0}, count), make([]bool, count)
	for _, e := range s.module.EntryPoints {
		for _, f := range e.Functions {
			s.searched[f.Index] = s.searched[f.Index] || e.Is(s.Stages...)
		}
	}
	for _, f := range slices.Backward(s.program.CalleesFirst) {
		for _, call := range f.Calls {
			if s.searched[f.Index] && (s.calledInALoop[f.Index] || repeats(call.Block)) {
				s.calledInALoop[call.Callee.Index] = true
			}
		}
	}
	return nil
}

// repeats passes over `do … while (false)`, in which optimisers wrap a function with early returns.
func repeats(b *flow.Block) bool {
	if b == nil {
		return false
	}
	for l := b.Loop; l != nil; l = l.Parent {
		if len(l.Latches) > 0 {
			return true
		}
	}
	return false
}
