package link

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/vulkan"
)

var vertexInputRule = &Rule{
	Rule: finding.Rule{
		Name:     "vertex-input",
		Family:   finding.PipelineRules,
		Severity: finding.Error,
		Summary: "A vertex input's attribute has another numeric type or width, or the attributes contradict each other. " +
			"An input with no attribute needs `maintenance9` or `vertexAttributeRobustness`",
		Help: "Give each input an attribute of its numeric type, or change the input.",
	},
	check: checkVertexInput,
}

const bytesPerLocation = 16

func checkVertexInput(c *checker) {
	chain := c.chain
	if c.VertexInput != nil && !slices.ContainsFunc(chain, func(s *Stage) bool { return s.Bit == Mesh }) {
		c.checkDescriptions(c.VertexInput)
	}
	state := c.LinkedVertexInput()
	if state == nil || len(chain) == 0 || chain[0].Bit != Vertex || !chain[0].runs() {
		return
	}
	s := chain[0]
	s.Shader.inputs.each(func(in *varying, at cell) {
		a, found := state.attributeAt(at.location)
		switch {
		case !found:
			f := c.fault(s, vulkan.AbsentAttributes.VUID, fmt.Sprint("location ", at.location),
				"%v takes %v, and the pipeline has no attribute there", s, in)
			f.unlessOffered(vulkan.AbsentAttributes)
		case !at.continues:
			c.checkAttribute(s, in, at, a)
		}
	})
}

func (v *VertexInput) attributeAt(location int64) (Attribute, bool) {
	i := slices.IndexFunc(v.Attributes, func(a Attribute) bool { return int64(a.Location) == location })
	if i < 0 {
		i = slices.IndexFunc(v.Attributes, func(a Attribute) bool {
			format, _ := a.Format.Spec()
			return int64(a.Location)+1 == location && format.Bytes > bytesPerLocation
		})
	}
	if i < 0 {
		return Attribute{}, false
	}
	return v.Attributes[i], true
}

func (c *checker) checkAttribute(s *Stage, in *varying, at cell, a Attribute) {
	format, known := a.Format.Spec()
	if !known {
		return
	}
	fault := func(rule, problem string) {
		c.fault(s, Graphics.vuid(rule), fmt.Sprint("location ", at.location),
			"%v takes %v, and the attribute is %s, %s", s, in, format.Name, problem)
	}
	is64Bit := in.scalar.bits == 64
	switch {
	case numericType(format) != in.scalar.numericType():
		fault("Input-08733", "which reads as "+numericType(format))
	case format.Is64Bit && !is64Bit:
		fault("pVertexInputState-08929", "which needs a 64-bit input")
	case !format.Is64Bit && is64Bit:
		fault("pVertexInputState-08930", "which is not 64-bit")
	case is64Bit && int64(format.Components) < int64(at.first/2)+in.width:
		fault("pVertexInputState-09198", "and a 64-bit format must have every component")
	}
}

func numericType(format vulkan.FormatSpec) string {
	isInteger := format.Numeric == "UINT" || format.Numeric == "SINT"
	return scalar{float: !isInteger, signed: format.Numeric == "SINT"}.numericType()
}

func (s scalar) numericType() string {
	switch {
	case s.float:
		return "floating point"
	case s.signed:
		return "signed integers"
	}
	return "unsigned integers"
}

func (c *checker) checkDescriptions(state *VertexInput) {
	const info = "VUID-VkPipelineVertexInputStateCreateInfo-"
	described, located := map[uint32]bool{}, map[uint32]bool{}
	for _, b := range state.Bindings {
		if described[b.Binding] {
			c.fault(nil, info+"pVertexBindingDescriptions-00616", fmt.Sprint("vertex binding ", b.Binding),
				"it is described twice")
		}
		described[b.Binding] = true
	}
	for _, a := range state.Attributes {
		if !described[a.Binding] {
			c.fault(nil, info+"binding-00615", fmt.Sprint("location ", a.Location),
				"its attribute names vertex binding %d, which is not described", a.Binding)
		}
		if located[a.Location] {
			c.fault(nil, info+"pVertexAttributeDescriptions-00617", fmt.Sprint("location ", a.Location),
				"it has two attributes")
		}
		located[a.Location] = true
	}
}
