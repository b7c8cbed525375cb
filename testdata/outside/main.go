// Command outside uses spvdb as another module would. It moves a shader's bindings up four sets,
// writes the result, and prints what android-2022 makes of it.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/spvdb/spvdb/audit"
	"github.com/spvdb/spvdb/reflection"
)

func main() {
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(from, to string) error {
	spirv, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	moved, err := reflection.Rebind(spirv, func(m *reflection.Module) {
		for _, b := range m.Bindings {
			b.Set += 4
		}
	})
	if err != nil {
		return err
	}
	m, err := reflection.Reflect(moved)
	if err != nil {
		return err
	}
	for _, b := range m.Bindings {
		fmt.Println("set", b.Set, "binding", b.Binding, b.DescriptorType)
	}
	targets, err := audit.LoadTargets("android-2022")
	if err != nil {
		return err
	}
	findings, err := audit.Modules(audit.Options{Targets: targets, Lint: true}, audit.Shader{Name: to, SPIRV: moved})
	if err != nil {
		return err
	}
	for _, f := range findings {
		fmt.Println(f)
	}
	return os.WriteFile(to, moved, 0o666)
}
