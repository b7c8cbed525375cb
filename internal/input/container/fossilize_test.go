package container

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestADamagedRecordLosesOnlyItself(t *testing.T) {
	payload := []byte(`{"version": 6, "computePipelines": {"0000000000000001": {}}}`)
	record := func(tag unpack.RecordTag, hash int) []byte {
		return packtest.FossilizeEntry(fmt.Sprintf("%024x%016x", tag, hash), true, payload)
	}
	badPayload, badHeader := record(unpack.SetLayout, 2), record(unpack.SetLayout, 3)
	badPayload[len(badPayload)-1]++
	badHeader[5] = 'x'
	const sampler = 1
	archive := slices.Concat(packtest.Fossilize(false, vertex), record(unpack.ComputePipeline, 1), record(unpack.ComputePipeline, 1),
		record(sampler, 1), badPayload, badHeader, record(unpack.PipelineLayout, 1), record(unpack.GraphicsPipeline, 4)[:70])
	dir := spvtest.Files{"a.zip": packtest.Zip(spvtest.Files{"a.foz": archive})}.Write(t, t.TempDir())

	var got []string
	require.NoError(t, Read(filepath.Join(dir, "a.zip"), Options{Records: true, Limits: DefaultLimits}, func(f Found) error {
		switch {
		case f.Err != nil:
			got = append(got, f.Err.Error())
		case f.Record != nil:
			got = append(got, fmt.Sprint(f.Archive(), " ", f.Hash, " ", f.Record.Tag, len(f.Record.Payload), f.Record.Err))
		default:
			got = append(got, f.Archive()+" "+f.Hash)
		}
		return nil
	}))
	assert.Equal(t, []string{
		"!/a.foz 0000000000000000",
		"!/a.foz 0000000000000001 7 60 <nil>",
		"!/a.foz 0000000000000002 2 0 the entry fails its checksum",
		"!/a.foz 0000000000000001 3 60 <nil>",
		fmt.Sprintf("damaged fossilize file: the header of the entry at byte %d makes no sense",
			strings.Index(string(archive), "00000x")),
	}, got)
}

func TestOtherUsesOfFossilizesContainerAreNoError(t *testing.T) {
	const moduleKey = "0000000000000000000000041122334455667788"
	for name, entry := range map[string][]byte{
		"mesa":        packtest.FossilizeEntry("da39a3ee5e6b4b0d3255bfef95601890afd80709", false, vertex[4:]),
		"proton":      packtest.FossilizeEntry("000000039e107d9d372bb6826bd81d3542a419d6", false, vertex[4:]),
		"whitelist":   packtest.FossilizeEntry(moduleKey, false, nil),
		"identifiers": packtest.FossilizeEntry(moduleKey, false, make([]byte, 32)),
	} {
		assert.Equal(t, []string{"skipped"}, found(t, "a.foz", append([]byte(packtest.FossilizeStart), entry...), defaults), name)
	}
}
