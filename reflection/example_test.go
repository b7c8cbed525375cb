package reflection_test

import (
	"fmt"
	"log"
	"os"

	"github.com/spvdb/spvdb/reflection"
)

func ExampleReflect() {
	spirv, err := os.ReadFile("../testdata/shaders/mesh.frag.spv")
	if err != nil {
		log.Fatal(err)
	}
	m, err := reflection.Reflect(spirv)
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range m.Bindings {
		fmt.Println(b.Set, b.Binding, b.DescriptorType, b.Name)
		for _, member := range b.Members {
			fmt.Println("   ", member.Offset, member.Name, member.Type)
		}
	}
	for _, input := range m.EntryPoints[0].Inputs {
		fmt.Println("in", input.Location, input.Format, input.Name)
	}
	// Output:
	// 0 0 UNIFORM_BUFFER camera
	//     0 viewProjection mat4x4<f32>
	//     64 lightViewProjection mat4x4<f32>
	//     128 eye vec3<f32>
	//     140 time f32
	//     144 sunDirection vec3<f32>
	//     156 fogDensity f32
	// 0 1 COMBINED_IMAGE_SAMPLER shadowMap
	// 1 0 UNIFORM_BUFFER material
	//     0 roughness f32
	//     16 tint vec4<f32>
	//     32 alphaCutoff f32
	// 1 1 COMBINED_IMAGE_SAMPLER albedo
	// 1 2 COMBINED_IMAGE_SAMPLER detail
	// in 0 R32G32B32_SFLOAT worldPosition
	// in 2 R32G32_SFLOAT surfaceUV
	// in 1 R32G32B32_SFLOAT worldNormal
}

func ExampleRebind() {
	spirv, err := os.ReadFile("../testdata/shaders/mesh.frag.spv")
	if err != nil {
		log.Fatal(err)
	}
	moved, err := reflection.Rebind(spirv, func(m *reflection.Module) {
		for _, b := range m.Bindings {
			b.Set++ // the engine keeps set 0 for itself
		}
		m.EntryPoints[0].Outputs[0].Location = 2
	})
	if err != nil {
		log.Fatal(err)
	}
	m, err := reflection.Reflect(moved)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Bindings[0].Set, m.EntryPoints[0].Outputs[0].Location)
	// Output: 1 2
}
