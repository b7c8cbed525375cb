package capture

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// FossilizeJSON is a payload of Fossilize as a file: an entry of its folder or zip database, or the
// whole state that its recorder serializes.
type FossilizeJSON struct{}

var (
	fozFolderEntry = pattern.Lazy(`^0[0-9a]\.[0-9a-f]{16}\.json$`)
	fozSectionKey  = pattern.Lazy(`"(shaderModules|setLayouts|pipelineLayouts|(graphics|compute|raytracing)Pipelines)"\s*:\s*\{\s*"[[:xdigit:]]{16}"\s*:` +
		`|"applicationInfo"\s*:\s*\{[^{}]*\}\s*,\s*"physicalDeviceFeatures"\s*:`)
)

// fozSections is in the order in which they are read.
var fozSections = []struct {
	key string
	tag unpack.RecordTag
}{
	{"shaderModules", unpack.ShaderModule},
	{"setLayouts", unpack.SetLayout},
	{"pipelineLayouts", unpack.PipelineLayout},
	{"graphicsPipelines", unpack.GraphicsPipeline},
	{"computePipelines", unpack.ComputePipeline},
	{"raytracingPipelines", unpack.RayTracingPipeline},
}

func (FossilizeJSON) Name() string { return Fossilize{}.Name() }

func (FossilizeJSON) Matches(e *unpack.Entry) bool {
	if e.HasExtension(".json") && fozFolderEntry().MatchString(e.Name) {
		return true
	}
	head := e.Text()
	if head == nil { // a module's binary area follows its JSON
		head = e.Head
	}
	if !e.HasExtension(".json") && !bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("{")) {
		return false
	}
	for _, section := range fozSections { // far cheaper than the pattern
		if bytes.Contains(head, []byte(section.key)) {
			return fozSectionKey().Match(head)
		}
	}
	return bytes.Contains(head, []byte("physicalDeviceFeatures")) && fozSectionKey().Match(head)
}

func (FossilizeJSON) Read(f *unpack.Finder, e *unpack.Entry) error {
	a := NewFozArchive(f, e)
	payload, err := a.readPayload(textfile.NewReader(e.Reader()))
	if err != nil {
		return err
	}
	text, area, _ := bytes.Cut(payload, []byte{0})
	var document map[string]json.RawMessage
	if err := json.Unmarshal(text, &document); err != nil {
		return err
	}
	var version uint32
	if err := json.Unmarshal(document["version"], &version); err != nil {
		return errors.New("it states no version")
	}
	if err := checkFozVersion(version); err != nil {
		return err
	}
	for _, section := range fozSections {
		if document[section.key] == nil || !a.wants(section.tag) {
			continue
		}
		var objects map[string]json.RawMessage
		if err := json.Unmarshal(document[section.key], &objects); err != nil {
			return fmt.Errorf("%s: %w", section.key, err)
		}
		for _, hash := range slices.Sorted(maps.Keys(objects)) {
			if len(hash) != fozHashDigits || !hexDigits().MatchString(hash) {
				return fmt.Errorf("%s: %q is no hash", section.key, hash)
			}
			if section.tag == unpack.ShaderModule {
				module, err := decodeFozModule(objects[hash], area)
				a.reportModule(hash, module, err)
			} else {
				alone := fmt.Appendf(nil, `{%q:{%q:%s}}`, section.key, hash, objects[hash])
				a.report(fozKey{section.tag, hash}, alone, nil)
			}
		}
	}
	return f.Halted()
}

// readPayload reads an entry that is a file of its own.
func (a *fozArchive) readPayload(r io.Reader) ([]byte, error) {
	payload, err := io.ReadAll(io.LimitReader(r, a.longestPayload()+1))
	if int64(len(payload)) > a.longestPayload() {
		return nil, a.TooLarge()
	}
	return payload, err
}

// fozModule decodes a payload that holds one module.
func fozModule(payload []byte) ([]byte, error) {
	text, area, _ := bytes.Cut(payload, []byte{0})
	var document struct{ ShaderModules map[string]json.RawMessage }
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, fmt.Errorf("the entry's description: %w", err)
	}
	if len(document.ShaderModules) != 1 {
		return nil, errFozExtent
	}
	return decodeFozModule(slices.Collect(maps.Values(document.ShaderModules))[0], area)
}

var (
	errFozExtent = errors.New("the entry does not describe one module within its data")
	errFozSize   = errors.New("the entry's words do not add up to its stated size")
)

// decodeFozModule takes the code from the description, in base64, or else from the binary area.
func decodeFozModule(description json.RawMessage, area []byte) ([]byte, error) {
	var m struct {
		VarintOffset, VarintSize, CodeSize uint32
		Code                               []byte
	}
	err := json.Unmarshal(description, &m)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the entry's description: %w", err)
	case m.Code != nil && uint64(len(m.Code)) != uint64(m.CodeSize):
		return nil, errFozSize
	case m.Code != nil:
		return m.Code, nil
	case uint64(m.VarintOffset)+uint64(m.VarintSize) > uint64(len(area)):
		return nil, errFozExtent
	}
	return decodeVarints(area[m.VarintOffset:][:m.VarintSize], m.CodeSize)
}

func decodeVarints(varints []byte, size uint32) ([]byte, error) {
	data := make([]byte, 0, min(uint64(size), 4*uint64(len(varints))))
	for len(varints) > 0 && len(data) < cap(data) {
		word, n := binary.Uvarint(varints)
		if n <= 0 || word > math.MaxUint32 {
			break
		}
		data, varints = binary.LittleEndian.AppendUint32(data, uint32(word)), varints[n:]
	}
	if len(varints) > 0 || uint64(len(data)) != uint64(size) || size == 0 {
		return nil, errFozSize
	}
	return data, nil
}
