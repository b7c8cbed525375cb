package build

import (
	"crypto/sha256"
	"fmt"
	"path"

	"github.com/spvdb/spvdb/internal/app/locate"
	"github.com/spvdb/spvdb/internal/app/outfile"
)

var moduleKind = outfile.Kind{Name: "a module", Recognizes: outfile.IsModule}

func (r *run) writeOut(targets []*target) error {
	if r.Out == "" {
		return nil
	}
	folder, err := locate.OpenFolder(r.Out, moduleKind)
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, t := range targets {
		if err := r.writeModules(folder, t); err != nil {
			return fmt.Errorf("--out %s: %w", r.Out, err)
		}
	}
	return nil
}

func (r *run) writeModules(folder *locate.Folder, t *target) (err error) {
	built := r.cache.open(t.path)
	defer built.close()
	for _, v := range t.variants {
		m := locate.Module{Path: path.Join(t.path, fileName(v.Name)) + ".spv"}
		if v.Error != "" {
			err = folder.Remove(m.Path) // an earlier build's must not ship in its place
		} else if m.Data, err = built.module(v); err == nil {
			err = folder.Write(m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fileName keeps a variant's name within what file systems take.
func fileName(variant string) string {
	const longest = 240
	if len(variant) <= longest {
		return variant
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(variant)))
}
