package tables

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

type heapResource = *reflect.HeapResource

var heapResourceID = rel.Int("resource_id", "Counted from 0 within its module.", func(r heapResource) int { return r.Ordinal })

var heapResources = rel.DefineReflected(rel.Relation{
	Name: "heap_resources", Key: []string{"resource_id"},
	Doc:     "One row per distinct type and index that code takes from a descriptor heap. These have no row in `bindings`.",
	Example: "SELECT path, heap, descriptor_type, type FROM files JOIN heap_resources USING (module_id)",
}, func(m module) []heapResource { return m.HeapResources }, heapResourceID,
	rel.Enum("heap", "`ResourceHeapEXT` or `SamplerHeapEXT`.", func(r heapResource) spv.BuiltIn { return r.Heap }),
	rel.ID("variable_id", "The heap's variable.", func(r heapResource) spv.ID { return r.ID }),
	rel.Word("descriptor_type", "As in `bindings`. NULL for plain data that is kept in the heap.",
		func(r heapResource) string { return string(r.DescriptorType) }),
	rel.Text("type", "The image, sampler or block.", func(r heapResource) string { return r.Type.Text }),
	rel.MaybeInt("heap_index", "NULL unless the heap is read as one array, with a constant index.",
		func(r heapResource) maybe.Int { return r.Index }),
	rel.MaybeInt("block_size", "As in `bindings`.", heapResource.BlockSize),
	rel.Int("position", "The first instruction that uses it.", func(r heapResource) int { return r.Position }),
)

var heapMembers = rel.DefineReflected(rel.Relation{
	Name: "heap_members", Key: []string{"resource_id", "ordinal"},
	Doc:     "One row per member of a buffer in `heap_resources`, at any depth.",
	Example: "SELECT path, member_path, type, absolute_offset FROM files JOIN heap_members USING (module_id)",
}, func(m module) []*pair[heapResource, member] {
	return flatten(m.HeapResources, func(r heapResource) []member { return pointers(r.Members) })
}, slices.Concat(
	rel.Lift(func(p *pair[heapResource, member]) heapResource { return p.owner }, heapResourceID),
	ofItem[heapResource](memberNameFields...),
	ofItem[heapResource](memberLayoutFields...),
	ofItem[heapResource](rel.Ordinal[member]()),
)...)
