package audit_test

import (
	"fmt"
	"log"
	"os"

	"github.com/spvdb/spvdb/audit"
)

func read(name string) audit.Shader {
	spirv, err := os.ReadFile("../testdata/shaders/" + name)
	if err != nil {
		log.Fatal(err)
	}
	return audit.Shader{Name: name, SPIRV: spirv}
}

func ExampleModules() {
	targets, err := audit.LoadTargets("android-2022")
	if err != nil {
		log.Fatal(err)
	}
	findings, err := audit.Modules(audit.Options{Targets: targets, Lint: true}, read("histogram.comp.spv"))
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range findings {
		fmt.Println(f.Severity, f.Subject, *f.Actual, "is over", *f.Limit, "on", f.Target)
	}
	// Output: error maxComputeWorkGroupInvocations 256 is over 128 on android-2022
}

func ExamplePipeline() {
	findings, err := audit.Pipeline(audit.Options{}, read("fullscreen.vert.spv"), read("mesh.frag.spv"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(audit.Passed(findings), findings[0].Rule)
	// Output: false interface
}
