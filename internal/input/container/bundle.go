package container

import (
	"cmp"
	"errors"
	"io"

	"github.com/spvdb/spvdb/internal/input/bundle"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// buildBundle is what spvdb build keeps of one source.
type buildBundle struct{}

func (buildBundle) Name() string { return "build" }

func (buildBundle) Matches(e *unpack.Entry) bool { return e.StartsWith(bundle.Magic) }

func (b buildBundle) Read(f *unpack.Finder, e *unpack.Entry) error {
	index, modules, err := bundle.ReadIndex(e.Reader())
	if err != nil {
		return err
	}
	for _, v := range index.Variants {
		variant := f.Child(e, b, v.Name)
		if v.Name == "" && len(index.Variants) == 1 {
			variant.Member = e.Member
		}
		variant.Variant = provenance.Variant{Source: index.Source, Defines: v.Defines}
		switch {
		case v.Error != "":
			f.Fail(variant, errors.New(v.Error))
		case v.Size > f.ModuleSize:
			f.Fail(variant, f.TooLarge())
			_, err = io.CopyN(io.Discard, modules, v.Size)
		default:
			data := make([]byte, v.Size)
			if _, err = io.ReadFull(modules, data); err == nil {
				f.Found(variant, data, nil)
			}
		}
		if err := cmp.Or(err, f.Halted()); err != nil {
			return err
		}
	}
	return nil
}
