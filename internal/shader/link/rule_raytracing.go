package link

import (
	"fmt"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
)

var rayTracingRule = &Rule{
	Rule: finding.Rule{
		Name:     "ray-tracing",
		Family:   finding.PipelineRules,
		Severity: finding.Error,
		Summary: "A shader group names a stage of the wrong kind, there is no ray generation shader, or a library has other " +
			"bounds. A payload, callable data or hit attribute that no stage gives in that form is a warning",
		Help: "Declare the data alike in the stages that share it, and give each group the stages of its type.",
	},
	check: checkRayTracing,
}

const unusedShader = math.MaxUint32

// barycentrics is the hit attribute of a triangle.
var barycentrics = datum{"the barycentrics", "vec2<f32>", 8, "f32 f32 "}

func checkRayTracing(c *checker) {
	if c.Kind != RayTracing {
		return
	}
	for i, group := range c.Groups {
		c.checkGroup(fmt.Sprint("group ", i), group)
	}
	for _, library := range c.Libraries {
		c.checkLibrary(library)
	}
	stages := c.AllStages()
	if c.isNamed() {
		c.checkUngroupedAttributes()
	}
	switch {
	case c.IsLibrary || len(c.Missing) > 0:
	case find(stages, RayGeneration) == nil:
		if slices.ContainsFunc(c.Parts(), func(part *Pipeline) bool { return len(part.Groups) > 0 }) {
			c.fault(nil, RayTracing.vuid("stage-03425"), "ray generation stage", "the pipeline has none")
		}
	case !slices.ContainsFunc(stages, func(s *Stage) bool { return !s.runs() }):
		c.checkIncoming(stages)
	}
}

func (c *checker) checkLibrary(library *Pipeline) {
	if c.IsAbridged || library.IsAbridged {
		return
	}
	subject := "library " + library.Name
	if library.RayRecursionDepth != c.RayRecursionDepth {
		c.fault(nil, RayTracing.vuid("pLibraries-03591"), subject,
			"its recursion depth is %d, and the pipeline's is %d", library.RayRecursionDepth, c.RayRecursionDepth)
	}
	if library.PayloadSize != c.PayloadSize || library.HitAttributeSize != c.HitAttributeSize {
		c.fault(nil, RayTracing.vuid("pLibraryInfo-03593"), subject,
			"it allows payloads of %d bytes and hit attributes of %d, and the pipeline %d and %d",
			library.PayloadSize, library.HitAttributeSize, c.PayloadSize, c.HitAttributeSize)
	}
}

// checkIncoming asks only that some stage passes such data, as the binding table decides which calls which.
func (c *checker) checkIncoming(stages []*Stage) {
	var payloads, callables []datum
	for _, s := range stages {
		payloads = append(payloads, s.Shader.data.payloads...)
		callables = append(callables, s.Shader.data.callables...)
	}
	for _, s := range stages {
		check := func(subject string, taken *datum, passed []datum) {
			if taken != nil && len(passed) > 0 && !slices.ContainsFunc(passed, taken.matches) {
				c.doubt(s, subject+" of "+s.Module, "%v takes %v, and no stage passes the like: the first passes %v", s, taken, passed[0])
			}
		}
		check("ray payload", s.Shader.data.incomingPayload, payloads)
		check("callable data", s.Shader.data.incomingCall, callables)
	}
}

func (c *checker) checkGroup(subject string, g Group) {
	// member returns the stage at a position if it is the pipeline's own, and of one of these kinds.
	member := func(rule string, position uint32, kinds Stages, isOptional bool) *Stage {
		isOwn := int64(position) < int64(len(c.Stages))
		mayBeImported := len(c.Missing) > 0 || int64(position) < int64(len(c.AllStages()))
		vuid := "VUID-VkRayTracingShaderGroupCreateInfoKHR-" + rule
		switch {
		case position == unusedShader && isOptional:
		case kinds == 0:
			c.fault(nil, vuid, subject, "it names stage %d, where its type takes none", position)
		case position == unusedShader || !isOwn && !mayBeImported:
			c.fault(nil, vuid, subject, "it names no stage of the pipeline where it takes: %s", kinds.Words())
		case !isOwn:
		case c.Stages[position].Bit&kinds == 0:
			c.fault(nil, vuid, subject, "it names %v where it takes: %s", c.Stages[position], kinds.Words())
		default:
			return c.Stages[position]
		}
		return nil
	}
	var given *datum
	switch g.Type {
	case GeneralGroup:
		member("type-03474", g.GeneralShader, RayGeneration|Miss|Callable, false)
		for _, position := range []uint32{g.ClosestHitShader, g.AnyHitShader, g.IntersectionShader} {
			member("type-03475", position, 0, true)
		}
		return
	case TrianglesGroup:
		member("type-03477", g.IntersectionShader, 0, true)
		given = &barycentrics
	case ProceduralGroup:
		if s := member("type-03476", g.IntersectionShader, Intersection, false); s.runs() {
			given = s.Shader.data.attribute
		}
	}
	closest := member("closestHitShader-03478", g.ClosestHitShader, ClosestHit, true)
	anyHit := member("anyHitShader-03479", g.AnyHitShader, AnyHit, true)
	for _, s := range []*Stage{closest, anyHit} {
		if given != nil && s.runs() && s.Shader.data.attribute != nil && !given.matches(*s.Shader.data.attribute) {
			c.doubt(s, "hit attribute of "+subject, "%v takes %v, and the hit gives %v", s, s.Shader.data.attribute, given)
		}
	}
	if !closest.runs() || !anyHit.runs() {
		return
	}
	first, second := closest.Shader.data.incomingPayload, anyHit.Shader.data.incomingPayload
	if first != nil && second != nil && !first.matches(*second) {
		c.doubt(anyHit, "ray payload of "+subject, "%v takes %v, and %v takes %v", anyHit, second, closest, first)
	}
}

// checkUngroupedAttributes lets a hit shader be in a group with any intersection shader, or with none.
func (c *checker) checkUngroupedAttributes() {
	given := []datum{barycentrics}
	for _, s := range c.running() {
		if s.Bit == Intersection && s.Shader.data.attribute != nil {
			given = append(given, *s.Shader.data.attribute)
		}
	}
	for _, s := range c.running() {
		if taken := s.Shader.data.attribute; taken != nil && !slices.ContainsFunc(given, taken.matches) {
			c.doubt(s, "hit attribute of "+s.Module, "%v takes %v, which neither a triangle nor an intersection shader gives", s, taken)
		}
	}
}
