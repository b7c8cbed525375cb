package update

import (
	"errors"
	"fmt"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/input/container"
)

// checkNamed fails if a path that was asked for gave nothing, as when a build step has failed.
// The modules of the other paths must not hide that.
func (r *run) checkNamed() error {
	r.adviseCompiling()
	if r.Stdin != "" && r.summary.Added == 0 {
		return errors.New("standard input holds no SPIR-V module")
	}
	var empty []string
	var hint string
	for _, s := range r.scopes {
		for _, path := range s.target.given {
			if !path.isDir && r.summary.Skipped == 0 {
				continue // spares a query for each file of a long list
			}
			within, _ := fspath.Within(s.Root.Dir, path.name)
			holds, err := r.writer.HoldsModules(s.Scope, within)
			if err != nil {
				return err
			}
			if holds {
				continue
			}
			shape := container.Archive
			if !path.isDir {
				shape = container.ShapeOf(path.name)
			}
			if shape == container.Opaque && !s.Settings.ScanAll {
				hint = "; --scan-all searches a file of no known form"
			}
			if shape != container.Understood {
				empty = append(empty, path.spelling)
			}
		}
	}
	if len(empty) == 0 {
		return nil
	}
	verb := "ingest"
	if r.isTemporary() {
		verb = "check"
	}
	const listed = 6
	return fmt.Errorf("nothing to %s in %s: no SPIR-V modules were found%s", verb, render.Few(empty, listed), hint)
}

// isTemporary reports whether the database only serves one command.
func (o Options) isTemporary() bool { return o.Use.Purpose >= load.Temporary }

func (r *run) adviseCompiling() {
	if s := r.summary; s.ShaderSources > 0 && s.Added+s.Changed+s.Unchanged == 0 {
		r.notice("found only shader source (" + render.Count(s.ShaderSources, "file") + "), and spvdb reads compiled SPIR-V. " +
			"Compile it first, with spvdb build or as in: glslang -V a.frag -o a.frag.spv, dxc -spirv -T ps_6_0 a.hlsl -Fo a.spv, " +
			"or slangc a.slang -target spirv -o a.spv")
	}
}
