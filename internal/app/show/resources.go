package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func variableName(r record) string {
	return cmp.Or(strings.TrimSpace(r.text("type_name")+" "+r.text("name")), r.with("%%%s", "variable_id"))
}

func (p *page) descriptorSets() {
	members := p.by("block_members", "variable_id")
	bindings := slices.SortedStableFunc(slices.Values(p.rows["bindings"]), func(a, b record) int {
		return cmp.Or(
			cmp.Compare(a.number("descriptor_set"), b.number("descriptor_set")),
			cmp.Compare(a.number("binding"), b.number("binding")))
	})
	p.section("Descriptor sets", bindings, func(r record) {
		set, binding := cmp.Or(r.text("descriptor_set"), "?"), cmp.Or(r.text("binding"), "?")
		dims := strings.NewReplacer("[]", "", "null", "", ",", "][").Replace(r.text("array_dims"))
		p.line(fmt.Sprintf("  set %s binding %s: %s%s: %s", set, binding, variableName(r), dims, bindingNotes(r)))
		p.members(members[r.number("variable_id")])
	})
}

func bindingNotes(r record) string {
	writable := strings.HasPrefix(r.text("descriptor_type"), "STORAGE")
	return notes(
		r.text("descriptor_type"), r.with("%s bytes", "block_size"),
		r.text("image_dim"), r.flag("image_arrayed", "arrayed"), r.flag("image_ms", "multisampled"),
		when(r.text("image_format") != "Unknown", r.text("image_format")), r.with("attachment %s", "input_attachment_index"),
		when(writable, r.flag("readonly", "readonly")), r.flag("writeonly", "writeonly"),
		r.flag("spec_dependent", "specializable"), r.unused())
}

func (p *page) heaps() {
	members := p.by("heap_members", "resource_id")
	p.section("Descriptor heaps", p.rows["heap_resources"], func(r record) {
		details := notes(cmp.Or(r.text("descriptor_type"), "plain data"), r.with("%s bytes", "block_size"))
		p.line(fmt.Sprintf("  %s%s: %s: %s", r.text("heap"), r.with("[%s]", "heap_index"), r.text("type"), details))
		p.members(members[r.number("resource_id")])
	})
}

func (p *page) pushConstants() {
	members := p.by("block_members", "variable_id")
	p.section("Push constants", p.rows["push_constants"], func(r record) {
		p.line("  " + variableName(r) + ": " + notes("bytes "+r.text("byte_offset")+" to "+r.text("end_offset"), r.unused()))
		p.members(members[r.number("variable_id")])
	})
}

func (p *page) rayVariables() {
	ofRecords, ofOthers := p.by("block_members", "variable_id"), p.by("ray_members", "variable_id")
	p.section("Ray tracing", p.rows["ray_variables"], func(r record) {
		details := notes(when(r["type_name"] == nil, r.text("type")), r.with("%s bytes", "size"),
			r.with("location %s", "location"), r.flag("spec_dependent", "specializable"), r.unused())
		p.line(fmt.Sprintf("  %s: %s: %s", r.text("storage_class"), variableName(r), details))
		p.members(ofRecords[r.number("variable_id")])
		p.membersWithoutOffsets(ofOthers[r.number("variable_id")])
	})
}

func memberName(m record) string {
	return strings.Repeat("  ", int(m.number("depth"))) + cmp.Or(m.text("name"), m.text("member_path"))
}

func (p *page) members(members []record) {
	if len(members) > 0 {
		p.line("      offset", "size", "member", "type", "notes")
	}
	for _, m := range members {
		padding := m.number("padded_size") - m.number("size")
		details := notes(m.with("stride %s", "array_stride"), m.flag("row_major", "row-major"),
			when(padding > 0, fmt.Sprintf("%d bytes of padding follow", padding)), m.unused())
		p.line("      "+m.text("absolute_offset"), m.text("size"), memberName(m), m.text("type"), details)
	}
}

func (p *page) membersWithoutOffsets(members []record) {
	if len(members) > 0 {
		p.line("      size", "member", "type", "notes")
	}
	for _, m := range members {
		p.line("      "+m.text("size"), memberName(m), m.text("type"), m.unused())
	}
}
