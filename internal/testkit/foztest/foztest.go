// Package foztest writes Fossilize archives for tests.
package foztest

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// Entry is one entry of an archive, with its header.
type Entry []byte

// Archive returns an archive of version 6.
func Archive(entries ...Entry) []byte {
	return slices.Concat([]byte("\x81FOSSILIZEDB\x00\x00\x00\x06"), slices.Concat(entries...))
}

// Raw returns an entry with any payload.
func Raw(tag, hash int, payload string) Entry {
	const storedAsIs = 1
	size := uint32(len(payload))
	entry := fmt.Appendf(nil, "%024x%016x", tag, hash)
	for _, word := range []uint32{size, storedAsIs, crc32.ChecksumIEEE([]byte(payload)), size} {
		entry = binary.LittleEndian.AppendUint32(entry, word)
	}
	return append(entry, payload...)
}

func document(key string, hash int, fields []string) string {
	return fmt.Sprintf(`{"version":6,%q:{%s:{%s}}}`, key, Ref(hash), strings.Join(fields, ","))
}

// Name returns a hash as spvdb prints it.
func Name(hash int) string { return fmt.Sprintf("%016x", hash) }

// Ref returns a reference, as JSON.
func Ref(hash int) string { return `"` + Name(hash) + `"` }

// Refs returns an array of references.
func Refs(hashes ...int) string {
	refs := make([]string, len(hashes))
	for i, hash := range hashes {
		refs[i] = Ref(hash)
	}
	return list(refs)
}

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

// Module returns the entry of a little-endian module.
func Module(hash int, code []byte) Entry {
	var varints []byte
	for word := range slices.Chunk(code, 4) {
		varints = binary.AppendUvarint(varints, uint64(binary.LittleEndian.Uint32(word)))
	}
	fields := fmt.Sprintf(`"varintOffset":0,"varintSize":%d,"codeSize":%d,"flags":0`, len(varints), len(code))
	return Raw(4, hash, document("shaderModules", hash, []string{fields})+"\x00"+string(varints))
}

// Binding returns one binding for [SetLayout].
func Binding(number int, descriptorType, count, stages uint32) string {
	return fmt.Sprintf(`{"binding":%d,"descriptorType":%d,"descriptorCount":%d,"stageFlags":%d}`,
		number, descriptorType, count, stages)
}

// SetLayout returns the entry of a descriptor set layout.
func SetLayout(hash, flags int, bindings ...string) Entry {
	return Raw(2, hash, document("setLayouts", hash, []string{fmt.Sprint(`"flags":`, flags), `"bindings":` + list(bindings)}))
}

// Range returns one push constant range for [Layout].
func Range(stages uint32, offset, size int) string {
	return fmt.Sprintf(`{"stageFlags":%d,"offset":%d,"size":%d}`, stages, offset, size)
}

// Layout returns the entry of a pipeline layout.
func Layout(hash int, sets []int, ranges ...string) Entry {
	fields := []string{`"flags":0`, `"setLayouts":` + Refs(sets...), `"pushConstantRanges":` + list(ranges)}
	return Raw(3, hash, document("pipelineLayouts", hash, fields))
}

// Stage returns a stage whose entry point is main, with any further fields.
func Stage(bit uint32, module int, fields ...string) string {
	own := fmt.Sprintf(`"flags":0,"stage":%d,"module":%s,"name":"main"`, bit, Ref(module))
	return "{" + strings.Join(append([]string{own}, fields...), ",") + "}"
}

// Stages returns the field that lists a pipeline's stages.
func Stages(stages ...string) string { return `"stages":` + list(stages) }

func pipeline(tag int, key string, hash, layout int, fields []string) Entry {
	return Raw(tag, hash, document(key, hash, append([]string{`"layout":` + Ref(layout)}, fields...)))
}

// Graphics returns the entry of a graphics pipeline with these fields.
func Graphics(hash, layout int, fields ...string) Entry {
	return pipeline(6, "graphicsPipelines", hash, layout, fields)
}

// Compute returns the entry of a compute pipeline.
func Compute(hash, layout int, stage string) Entry {
	return pipeline(7, "computePipelines", hash, layout, []string{`"stage":` + stage})
}

// RayTracing returns the entry of a ray tracing pipeline with these fields.
func RayTracing(hash, layout int, fields ...string) Entry {
	return pipeline(9, "raytracingPipelines", hash, layout, fields)
}

// Specialized returns the field of a stage that gives constants 0, 1 and so on these 32-bit values.
func Specialized(values ...uint32) string {
	var data []byte
	var entries []string
	for id, value := range values {
		entries = append(entries, fmt.Sprintf(`{"constantID":%d,"offset":%d,"size":4}`, id, len(data)))
		data = binary.LittleEndian.AppendUint32(data, value)
	}
	return fmt.Sprintf(`"specializationInfo":{"dataSize":%d,"data":%q,"mapEntries":%s}`,
		len(data), base64.StdEncoding.EncodeToString(data), list(entries))
}
