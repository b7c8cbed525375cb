// Command spirv turns the Khronos SPIR-V grammars into the tables of package spvparse.
// It stops at anything it does not understand, so a grammar update cannot be half applied.
package main

import (
	"errors"
	"flag"
	"log"
	"path/filepath"

	"github.com/spvdb/spvdb/internal/tools/gen/gofile"
)

func main() {
	grammars := flag.String("grammars", "", "folder with spirv.core.grammar.json, extinst.*.grammar.json and spir-v.xml")
	out := flag.String("out", ".", "folder of package spvparse")
	spellings := flag.String("spellings", "", "file of released names, read and brought up to date")
	flag.Parse()
	if err := generate(*grammars, *out, *spellings); err != nil {
		log.Fatal(err)
	}
}

func generate(folder, out, spellings string) error {
	g, err := load(folder)
	if err != nil {
		return err
	}
	if err := g.check(); err != nil {
		return err
	}
	if err := g.keepReleasedSpellings(spellings); err != nil {
		return err
	}
	save := func(name string, write func(*gofile.File)) error {
		f := gofile.New("spvparse", "internal/tools/gen/spirv", "Derived from SPIRV-Headers, Copyright The Khronos Group Inc., MIT licence.")
		write(f)
		return f.Save(filepath.Join(out, name))
	}
	return errors.Join(
		save("opcodes_gen.go", g.writeOpcodes),
		save("enums_gen.go", g.writeEnums),
		save("kinds_gen.go", g.writeKinds),
		save("extsets_gen.go", g.writeExtSets),
		save("generators_gen.go", g.writeGenerators),
		save("typed_gen.go", g.writeTyped),
	)
}
