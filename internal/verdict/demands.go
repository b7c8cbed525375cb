package verdict

import (
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	"github.com/spvdb/spvdb/internal/vulkan/spelling"
	spv "github.com/spvdb/spvdb/spvparse"
)

// ruleSet is Demands with every name checked and every profile loaded. A nil field says nothing.
type ruleSet struct {
	targets                                 []*target
	allowedCapabilities, deniedCapabilities []spv.Capability
	allowedExtensions, deniedExtensions     []string
}

// compile takes relative profile paths from dir.
func (p *targetPool) compile(d policy.Demands, dir string) (r ruleSet, err error) {
	if r.allowedCapabilities, err = parseEach(d.Capabilities.Allow, spelling.Capability); err != nil {
		return r, err
	}
	r.allowedCapabilities = reflect.Implied(r.allowedCapabilities)
	if r.deniedCapabilities, err = parseEach(d.Capabilities.Deny, spelling.Capability); err != nil {
		return r, err
	}
	if r.allowedExtensions, err = parseEach(d.Extensions.Allow, spelling.Extension); err != nil {
		return r, err
	}
	if r.deniedExtensions, err = parseEach(d.Extensions.Deny, spelling.Extension); err != nil {
		return r, err
	}
	if d.Profiles != nil {
		r.targets = []*target{}
	}
	for _, source := range d.Loaded {
		r.targets = append(r.targets, p.add(source))
	}
	for _, profile := range d.Profiles {
		sources, err := vulkan.Load(profile, dir, needs.Facts())
		if err != nil {
			return r, err
		}
		for _, source := range sources {
			r.targets = append(r.targets, p.add(source))
		}
	}
	return r, nil
}

// parseEach keeps a missing list apart from an empty one.
func parseEach[T any](names []string, parse func(string) (T, error)) (list []T, err error) {
	if names == nil {
		return nil, nil
	}
	list = make([]T, len(names))
	for i, name := range names {
		if list[i], err = parse(name); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (r ruleSet) demandsAnything() bool { return len(r.targets) > 0 || r.hasLists() }

func (r ruleSet) hasLists() bool {
	allowsOnly := r.allowedCapabilities != nil || r.allowedExtensions != nil
	return allowsOnly || len(r.deniedCapabilities)+len(r.deniedExtensions) > 0
}

func (r ruleSet) overriddenBy(o ruleSet) ruleSet {
	replace(&r.targets, o.targets)
	replace(&r.allowedCapabilities, o.allowedCapabilities)
	replace(&r.deniedCapabilities, o.deniedCapabilities)
	replace(&r.allowedExtensions, o.allowedExtensions)
	replace(&r.deniedExtensions, o.deniedExtensions)
	return r
}

func replace[T any](list *[]T, with []T) {
	if with != nil {
		*list = with
	}
}
