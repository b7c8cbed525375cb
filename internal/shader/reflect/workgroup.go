package reflect

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Workgroup is what an entry point asks of one workgroup. It is all unknown in a stage that has none.
type Workgroup struct {
	LocalSize          [3]maybe.Int
	LocalSizeIsDefault bool // it comes from specialization constants
	Shared             Memory
	Payload            Memory // passed from task to mesh shaders
}

// Memory is the size of a set of variables that the driver lays out.
type Memory struct {
	Least, Most maybe.Int
	IsDefault   bool // it comes from specialization constants
}

// SpecDependent reports whether specializing can change the size or the shared memory.
func (w Workgroup) SpecDependent() bool { return w.LocalSizeIsDefault || w.Shared.IsDefault }

func (m *Module) workgroupSizeBuiltIns() (sizes []*Constant) {
	for i := range m.Decorations {
		builtIn := m.Decorations[i : i+1].BuiltIn()
		if builtIn == maybe.Of(spv.BuiltInWorkgroupSize) && m.constants.get(m.Decorations[i].id) != nil {
			sizes = append(sizes, m.constants.get(m.Decorations[i].id))
		}
	}
	return sizes
}

func (m *Module) measureWorkgroup(e *EntryPoint, builtIns []*Constant) {
	if !e.IsMesh() && !e.Is(spv.ExecutionModelGLCompute, spv.ExecutionModelKernel, spv.ExecutionModelTaskEXT, spv.ExecutionModelTaskNV) {
		return
	}
	m.readLocalSize(e, builtIns)
	e.Shared = m.memory(e, spv.StorageClassWorkgroup)
	e.Payload = m.memory(e, spv.StorageClassTaskPayloadWorkgroupEXT)
}

func (m *Module) readLocalSize(e *EntryPoint, builtIns []*Constant) {
	if len(builtIns) > 0 {
		size := builtIns[0].Ints(false)
		if len(size) != len(e.LocalSize) || slices.ContainsFunc(builtIns, func(c *Constant) bool { return !slices.Equal(c.Ints(false), size) }) {
			m.problem("the WorkgroupSize built-in has no single known value")
			return
		}
		for axis, n := range size {
			e.LocalSize[axis] = maybe.Of(n)
		}
		e.LocalSizeIsDefault = builtIns[0].SpecDependent
		return
	}
	mode, ok := e.Mode(spv.ExecutionModeLocalSize)
	if !ok {
		mode, _ = e.Mode(spv.ExecutionModeLocalSizeId)
	}
	for axis := range mode.Arguments.Len() {
		op := mode.Arguments.At(axis)
		if e.LocalSize[axis] = maybe.Number(op.Word()); op.Kind().IsID() {
			c := m.constants.get(op.ID())
			if e.LocalSize[axis] = c.Count(); !e.LocalSize[axis].Known {
				m.problem("the workgroup size %v has no known value", op.ID())
			} else if c.SpecDependent {
				e.LocalSizeIsDefault = true
			}
		}
	}
}

func (m *Module) memory(e *EntryPoint, class spv.StorageClass) Memory {
	zero := maybe.Number(0)
	total, overlapped := Memory{Least: zero, Most: zero}, zero
	for _, v := range e.Variables {
		if v.StorageClass != class {
			continue
		}
		total.IsDefault = total.IsDefault || v.Type.SpecDependent
		if v.Type.Block && class == spv.StorageClassWorkgroup { // explicitly laid out blocks share one address
			overlapped = maybe.Max(overlapped, v.Size())
			continue
		}
		total.Least = maybe.Add(total.Least, v.Type.Packed)
		total.Most = maybe.Add(maybe.RoundUp(total.Most, v.Type.Alignment), v.Type.Padded)
	}
	total.Least, total.Most = maybe.Add(total.Least, overlapped), maybe.Add(total.Most, overlapped)
	if !total.Least.Known {
		m.problem("the size of the %v memory of %s is not known", class, e.Name)
	}
	return total
}
