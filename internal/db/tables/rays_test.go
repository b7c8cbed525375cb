package tables_test

import (
	"testing"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestRayVariables(t *testing.T) {
	db := dbtest.OfModule(t, RayShader())
	db.Expect(`SELECT name, storage_class, type, location, size, accessed FROM ray_variables ORDER BY 1`,
		"hit|IncomingRayPayloadKHR|Hit|1|16|1", "record|ShaderRecordBufferKHR|Record|NULL|20|1", "uv|HitAttributeKHR|vec2<f32>|NULL|8|0")
	db.Expect(`SELECT member_path, size, accessed FROM ray_members ORDER BY ordinal`, "color|12|0", "depth|4|1")
	db.Expect(`SELECT member_path FROM block_members ORDER BY ordinal`, "tint", "index")
}

func TestHeapResources(t *testing.T) {
	db := dbtest.OfModule(t, HeapShader())
	db.Expect(`SELECT heap, descriptor_type, type, heap_index, block_size FROM heap_resources ORDER BY resource_id`,
		"ResourceHeapEXT|SAMPLED_IMAGE|image<2D, f32>|NULL|NULL", "SamplerHeapEXT|SAMPLER|sampler|4|NULL",
		"ResourceHeapEXT|STORAGE_BUFFER|Model|7|32", "ResourceHeapEXT|UNIFORM_BUFFER|Camera|NULL|4")
	db.Expect(`SELECT resource_id, member_path, absolute_offset FROM heap_members ORDER BY 1, ordinal`, "2|scale|0", "2|color|16", "3|near|0")
	db.Expect(`SELECT name FROM bindings`, "bound")
}
