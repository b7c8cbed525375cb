package spvparse_test

import (
	"fmt"
	"log"
	"os"

	"github.com/spvdb/spvdb/spvparse"
)

func ExampleParse() {
	data, err := os.ReadFile("../testdata/shaders/terrain.vert.spv")
	if err != nil {
		log.Fatal(err)
	}
	module, err := spvparse.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	for _, instruction := range module.Instructions {
		switch in := instruction.Typed().(type) {
		case spvparse.InstCapability:
			fmt.Println("capability", in.Capability)
		case spvparse.InstEntryPoint:
			fmt.Println(in.ExecutionModel, "entry point", in.Name)
		}
	}
	// Output:
	// capability Shader
	// capability Float64
	// Vertex entry point main
}
