package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/tools/gen/gofile"
	"github.com/spvdb/spvdb/spvparse"
)

const structPrefix = "VkPhysicalDevice"

var (
	describesDevice = regexp.MustCompile(`^` + structPrefix + `\w*(Features|Properties|Limits)[A-Z]*$`)
	shaderFlag      = regexp.MustCompile(`^VK_(SHADER_STAGE|SUBGROUP_FEATURE|SHADER_FLOAT_CONTROLS)_`)
)

func (r *registry) providers() []provider { return slices.Concat(r.Versions, r.Extensions) }

// canonical follows a struct's aliases.
func (r *registry) canonical(name string) string {
	for _, t := range r.Types {
		if t.Name == name && t.Alias != "" {
			return r.canonical(t.Alias)
		}
	}
	return name
}

func (r *registry) writeVersions(f *gofile.File) error {
	latest := r.Versions[len(r.Versions)-1].Number
	for _, t := range r.Types {
		if words := strings.Fields(t.Text); t.Define == "VK_HEADER_VERSION" && t.API.vulkan() {
			f.Line("// RegistryVersion is the version of vk.xml behind the tables.\nconst RegistryVersion = \"%s.%s\"\n", latest, words[len(words)-1])
			f.Line("// Latest is the newest core version in the tables.\nconst Latest Version = %s\n", strings.TrimPrefix(latest, "1."))
			return nil
		}
	}
	return errors.New("no VK_HEADER_VERSION")
}

func (r *registry) writeEnables(f *gofile.File) error {
	f.Line("var enables = []Enable{")
	for _, item := range slices.Concat(r.Capabilities, r.SpirvExtensions) {
		// Aliases of one capability are listed apart, so their enables pool under one name.
		name := item.Name
		if spec := spvparse.KindCapability.Lookup(name); spec != nil {
			name = spec.Name
		} else if !strings.HasPrefix(name, "SPV_") {
			continue // a capability with no number yet
		}
		for _, e := range item.Enables {
			if len(e.Other) > 0 || strings.ContainsAny(e.Requires, "+()") {
				return fmt.Errorf("%s: an enable of a new form: %+v", item.Name, e)
			}
			var fields gofile.Fields
			fields.Add("Name", strconv.Quote(name))
			fields.Add("Provider", strconv.Quote(cmp.Or(e.Version, e.Extension)))
			fields.Add("Struct", strconv.Quote(r.canonical(cmp.Or(e.Struct, e.Property))))
			fields.Add("Member", strconv.Quote(cmp.Or(e.Feature, e.Member)))
			fields.Add("Flag", strconv.Quote(strings.TrimPrefix(e.Value, "VK_TRUE")))
			fields.Add("Requires", gofile.Strings(strings.FieldsFunc(e.Requires, func(r rune) bool { return r == ',' })))
			f.Line("%s,", fields)
		}
	}
	f.Line("}\n")
	return nil
}

func (r *registry) writeAliases(f *gofile.File) {
	f.Line("// aliases lists the other names of device structs and of shader flags.\nvar aliases = [][2]string{")
	for _, t := range r.Types {
		if t.Alias != "" && strings.HasPrefix(t.Name, structPrefix) {
			f.Line("{%q, %q},", t.Name, r.canonical(t.Name))
		}
	}
	for _, e := range r.shaderEnumerants() {
		if e.Alias != "" {
			f.Line("{%q, %q},", e.Name, e.Alias)
		}
	}
	f.Line("}\n")
}

func (r *registry) writeStructs(f *gofile.File) {
	providers := map[string][]string{}
	for _, p := range r.providers() {
		for _, block := range p.Requires {
			for _, t := range block.Types {
				if describesDevice.MatchString(t.Name) && block.API.vulkan() {
					name := r.canonical(t.Name)
					providers[name] = slices.Compact(append(providers[name], p.Name))
				}
			}
		}
	}
	f.Line("var deviceStructs = []deviceStruct{")
	for _, t := range r.Types {
		if len(providers[t.Name]) > 0 {
			members := slices.DeleteFunc(slices.Compact(slices.Clone(t.Members)), func(m string) bool { return m == "sType" || m == "pNext" })
			f.Line("{%q, %s, %s},", t.Name, gofile.Strings(providers[t.Name]), gofile.Strings(members))
		}
	}
	f.Line("}\n")
}

func (r *registry) writeExtensions(f *gofile.File) {
	f.Line("var extensions = []extension{")
	for _, e := range r.Extensions {
		var fields gofile.Fields
		fields.Add("name", strconv.Quote(e.Name))
		fields.Add("instance", strconv.FormatBool(e.Type == "instance"))
		fields.Add("depends", strconv.Quote(e.Depends))
		fields.Add("promotedTo", strconv.Quote(e.PromotedTo))
		f.Line("%s,", fields)
	}
	f.Line("}\n")
}

func (r *registry) writeMandatory(f *gofile.File) {
	f.Line("var mandatoryFeatures = []mandatoryFeature{")
	for _, p := range r.providers() {
		for _, block := range p.Requires {
			for _, feature := range block.Features {
				// "a,b" asks for one of the two, which guarantees neither.
				if block.API.vulkan() && !strings.Contains(feature.Name, ",") {
					f.Line("{%q, %q, %q, %q},", p.Name, block.Depends, r.canonical(feature.Struct), feature.Name)
				}
			}
		}
	}
	f.Line("}")
}
