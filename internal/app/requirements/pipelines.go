package requirements

import (
	"slices"

	"github.com/spvdb/spvdb/internal/db/pipelines"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// collectPipeline comes before the modules are collected, as it says which of their defaults no longer count.
func (s *solver) collectPipeline(p pipelines.Recorded, failures []error) {
	if len(p.Missing) > 0 {
		s.incomplete++
	}
	report := link.Check(p.Pipeline)
	for _, stage := range report.Specialized {
		s.specialized[provenance.File{Label: p.Label, Root: p.Root, Path: stage.Path}] = true
	}
	var list []needs.Need
	if len(failures) > 0 {
		list = append(list, unreflected)
	}
	for _, n := range report.Needs {
		list = append(list, n.Need)
	}
	for _, f := range report.Findings {
		if asksOfDevice(f) {
			list = append(list, f.Unless[0]) // any one of them will do
		}
	}
	s.shapeOf(list).pipelines++
}

// asksOfDevice reports whether a finding is an error on some devices, and one that a better device is rid of.
func asksOfDevice(f link.Finding) bool {
	if f.Severity != finding.Error || len(f.Unless) == 0 {
		return false
	}
	// Only a device with maintenance7 or the portability subset has these limits, and they are no reason to ask for it.
	total := vulkan.TotalDynamicBuffers
	optional := []vulkan.Key{total.Plain, total.AfterBind, vulkan.StrideAlignment.Key}
	return !slices.Contains(optional, vulkan.Key(f.Unless[0].Subject)) && !f.Unless[0].FitsEveryDevice()
}
