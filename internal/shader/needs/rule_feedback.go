package needs

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var feedbackTopic = Topic{
	Name:     "Transform feedback",
	Features: []*vulkan.Feature{streamsOfLines},
	Limits:   []*vulkan.Limit{feedbackStreams, emittedStreams, feedbackStride, feedbackSize, feedbackStreamSize},
	onEntry:  checkFeedback,
	onCode:   []handler{onOpcodes(checkStream, spv.OpEmitStreamVertex, spv.OpEndStreamPrimitive)},
}

const (
	feedbackProperties = "TransformFeedbackPropertiesEXT::"
	vertexStreams      = "vertex streams"
	capturedOutputs    = "captured outputs"
)

var (
	streamsOfLines = feature(feedbackProperties+"transformFeedbackStreamsLinesTriangles",
		runtime+"transformFeedbackStreamsLinesTriangles-06311",
		"a geometry shader emits lines or triangles to several streams")

	feedbackStreams = limit(feedbackProperties+"maxTransformFeedbackStreams", runtime+"Stream-06312",
		"vertex streams up to the highest", 1)
	emittedStreams = limit(feedbackStreams.Key, runtime+"OpEmitStreamVertex-06310",
		"vertex streams up to the highest that is emitted to", 1)
	feedbackStride = limit(feedbackProperties+"maxTransformFeedbackBufferDataStride", runtime+"XfbStride-06313",
		"bytes of transform feedback stride", 512)
	feedbackSize = limit(feedbackProperties+"maxTransformFeedbackBufferDataSize", runtime+"Offset-06308",
		"bytes captured for a vertex", 512)
	feedbackStreamSize = limit(feedbackProperties+"maxTransformFeedbackStreamDataSize", runtime+"XfbBuffer-06309",
		"bytes captured for a vertex in all the buffers of a stream", 512)
)

// capturedStream is what one stream writes for each vertex.
type capturedStream struct {
	bytes map[int64]int64 // by buffer
	evidence
}

func checkFeedback(c *collector) {
	captures := c.hasMode(spv.ExecutionModeXfb)
	for i := range c.entry.Interface {
		v := &c.entry.Interface[i]
		if !v.IsOutput() {
			continue
		}
		if stream := v.Decorations.Int(spv.DecorationStream); stream.V > 0 {
			c.limit(feedbackStreams, maybe.Of(stream.V+1), evidence{at: c.Def(v.Variable.ID), cause: vertexStreams})
		}
		if stride := v.Decorations.Int(spv.DecorationXfbStride); captures && stride.Known {
			c.limit(feedbackStride, stride, evidence{at: c.Def(v.Variable.ID), cause: capturedOutputs})
		}
	}
	if captures {
		checkCapturedSizes(c)
	}
	if c.entry.Is(spv.ExecutionModelGeometry) && !c.hasMode(spv.ExecutionModeOutputPoints) {
		checkStreamCount(c)
	}
}

// inherited returns a member's decoration, or else that of its variable.
func inherited(v *reflect.InterfaceVariable, kind spv.Decoration) maybe.Int {
	return cmp.Or(v.Decorations.Int(kind), v.Variable.Decorations.Int(kind))
}

func checkCapturedSizes(c *collector) {
	streams := map[int64]*capturedStream{}
	for i := range c.entry.Interface {
		v := &c.entry.Interface[i]
		offset := v.Decorations.Int(spv.DecorationOffset)
		if !v.IsOutput() || !offset.Known {
			continue
		}
		end := maybe.Add(offset, v.Single.Packed)
		e := evidence{at: c.Def(v.Variable.ID), isDefault: v.Single.SpecDependent, cause: capturedOutputs}
		c.limit(feedbackSize, end, e)

		number := inherited(v, spv.DecorationStream).V
		if streams[number] == nil {
			streams[number] = &capturedStream{bytes: map[int64]int64{}}
		}
		stream, buffer := streams[number], inherited(v, spv.DecorationXfbBuffer).V
		stream.bytes[buffer] = max(stream.bytes[buffer], min(product(end, blocksOf(v)).V, pastAnyLimit))
		stream.evidence = e.defaultIf(stream.isDefault)
	}
	for _, number := range slices.Sorted(maps.Keys(streams)) {
		stream, sum := streams[number], int64(0)
		for _, bytes := range stream.bytes {
			sum += bytes
		}
		c.limit(feedbackStreamSize, maybe.Of(sum), stream.because("stream "+strconv.FormatInt(number, 10)))
	}
}

// blocksOf counts the blocks that hold a member. Each of an array of them is captured to its own buffer.
func blocksOf(v *reflect.InterfaceVariable) maybe.Int {
	count := maybe.Number(1)
	if v.Path != "" && v.Variable.Type.Innermost().Block {
		for _, length := range v.Variable.Type.Dims() {
			count = product(count, length)
		}
	}
	return count
}

func checkStream(c *collector, in *spv.Instruction) {
	stream := c.Constant(operand(in, "Stream"))
	if number := stream.Count(); number.V > 0 {
		c.limit(emittedStreams, maybe.Of(min(number.V, pastAnyLimit)+1), byConstant(in, stream).causedBy(vertexStreams))
	}
}

func checkStreamCount(c *collector) {
	var first maybe.Int
	for in := range c.code {
		var stream maybe.Int
		switch in.Opcode {
		case spv.OpEmitVertex:
			stream = maybe.Number(0)
		case spv.OpEmitStreamVertex:
			stream = c.Constant(operand(in, "Stream")).Count()
		}
		first = cmp.Or(first, stream)
		if stream.Known && stream != first {
			c.feature(streamsOfLines, byInstruction(in).causedBy(vertexStreams))
			return
		}
	}
}
