package smolv

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/spvparse"
)

const bound = 100

// pair is a stream and what it stands for, both written out from the format's description.
func pair(version uint32, body string, words ...uint32) (stream, module []byte) {
	module = spvtest.Bytes(append([]uint32{spvparse.Magic, 0x10300, 7, bound, 0}, words...), binary.LittleEndian)
	header := spvtest.Bytes([]uint32{version<<24 | 0x10300, 7, bound, 0, uint32(len(module))}, binary.LittleEndian)
	return slices.Concat([]byte(Magic), header, []byte(body)), module
}

func first(op spvparse.Opcode, words uint32) uint32 { return words<<16 | uint32(op) }

// %2 = OpTypePointer Function %1; %3 = OpVariable %2 Function; %4 = OpLoad %1 %3
var loadWords = []uint32{
	first(spvparse.OpTypePointer, 4), 2, 7, 1, first(spvparse.OpVariable, 4), 2, 3, 7, first(spvparse.OpLoad, 4), 1, 4, 3,
}

const untilLoadPointer = "\x3e\x04\x07\x01" + "\x39\x02\x02\x07" + "\x01\x01\x02"

var cases = map[string]struct {
	version uint32
	body    string
	words   []uint32
}{
	"relative ids":           {1, untilLoadPointer + "\x02", loadWords},
	"version 0":              {0, untilLoadPointer + "\x02", loadWords},
	"version 0 of 2016":      {0, untilLoadPointer + "\x01", loadWords},
	"decorations":            {1, "\x10\x0a\x21\x02" + "\x00\x03\x02", []uint32{4<<16 | 71, 5, 33, 2, 3<<16 | 71, 3, 2}},
	"decorations of 2016":    {0, "\x00\x05\x02", []uint32{3<<16 | 71, 5, 2}},
	"a member of 2016":       {0, "\x47\x05\x01\x23\x10", []uint32{5<<16 | 72, 5, 1, 35, 16}},
	"a signed branch, 2016":  {0, "\x99\x1e\x03" + "\x00\x05\x02", []uint32{2<<16 | 249, 2, 3<<16 | 71, 5, 2}},
	"a compact shuffle":      {1, "\x3d\x01\x12\x02\x04\xe4", []uint32{8<<16 | 79, 1, 9, 8, 7, 3, 2, 1}},
	"an opcode of version 1": {1, "\xbd\x28\x01\x12\x02", []uint32{4<<16 | 333, 1, 9, 8}},
	"the same in version 0":  {0, "\x9d\x28\x01\x02\x00\x00", []uint32{2<<16 | 333, 0x201}},
	"a run of members": {1, "\x47\x0a\x04" + "\x00\x23\x10" + "\x01\x23\x10" + "\x00\x05" + "\x00\x07\x01\x10", []uint32{
		5<<16 | 72, 5, 0, 35, 16, 5<<16 | 72, 5, 1, 35, 32, 4<<16 | 72, 5, 1, 5, 5<<16 | 72, 5, 1, 7, 16,
	}},
}

func TestDecode(t *testing.T) {
	for name, c := range cases {
		stream, module := pair(c.version, c.body, c.words...)
		got, err := Decode(stream, true)
		require.NoError(t, err, name)
		assert.Equal(t, module, got, name)
		assert.True(t, Plausible(stream), name)

		followed := append(slices.Clone(stream), "more"...)
		_, err = Decode(followed, true)
		require.Error(t, err, name)
		got, err = Decode(followed, false)
		require.NoError(t, err, name)
		assert.Len(t, got, len(module), name)

		_, err = Decode(stream[:len(stream)-1], true)
		require.Error(t, err, name)
	}
}

func TestARunStopsAtTheStatedSize(t *testing.T) {
	stream, _ := pair(1, "\x37\x02\xff"+string(make([]byte, 2*255)), 4<<16|72, 1, 0, 0)
	_, err := Decode(stream, true)
	assert.ErrorContains(t, err, "the instruction at byte 24: it runs past the module's stated size")
}

func FuzzDecode(f *testing.F) {
	for _, c := range cases {
		stream, _ := pair(c.version, c.body, c.words...)
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		module, err := Decode(stream, false)
		if err == nil {
			size, _ := DecodedSize(stream)
			require.Len(t, module, int(size))
		}
	})
}

func TestWhatIsEncodedDecodesToTheSame(t *testing.T) {
	for _, path := range spvtest.Modules(t, spvtest.Repo("testdata/shaders"), 1) {
		data := spvtest.Read(t, path)
		module, err := spvparse.Parse(data)
		require.NoError(t, err)
		decoded, err := Decode(Encode(module), true)
		require.NoError(t, err, path)
		assert.Equal(t, data, decoded, path)
	}
}
