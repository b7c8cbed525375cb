package verdict

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	"github.com/spvdb/spvdb/internal/vulkan/spelling"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Demands is what shaders are held to, as a policy or the command line gives it.
type Demands struct {
	Profiles     []string
	Capabilities Lists
	Extensions   Lists
}

// Lists allows or denies by name. With no Allow list, all that is not denied is allowed.
type Lists struct{ Allow, Deny []string }

// ruleSet is Demands with every name checked and every profile loaded. A nil field says nothing.
type ruleSet struct {
	targets                                 []*target
	allowedCapabilities, deniedCapabilities []spv.Capability
	allowedExtensions, deniedExtensions     []string
}

// targetPool loads each target once, and keeps their names distinct.
type targetPool struct{ targets []*target }

func (p *targetPool) add(source *vulkan.Target) *target {
	name := source.Name
	for _, t := range p.targets {
		if t.source.Name != source.Name {
			continue
		}
		if t.source.API == source.API && slices.EqualFunc(t.source.Choices, source.Choices, maps.Equal) {
			return t
		}
		name = fmt.Sprintf("%s#%d", source.Name, len(p.targets)+1)
	}
	p.targets = append(p.targets, &target{name, source, source.Devices()})
	return p.targets[len(p.targets)-1]
}

func checkNames[T any](names []string, check func(string) (T, error), failure *error) []T {
	if names == nil {
		return nil
	}
	list := make([]T, len(names))
	for i := 0; i < len(names) && *failure == nil; i++ {
		list[i], *failure = check(names[i])
	}
	return list
}

// compile takes relative profile paths from dir.
func (p *targetPool) compile(d Demands, dir string) (r ruleSet, err error) {
	r.allowedCapabilities = reflect.Implied(checkNames(d.Capabilities.Allow, spelling.Capability, &err))
	r.deniedCapabilities = checkNames(d.Capabilities.Deny, spelling.Capability, &err)
	r.allowedExtensions = checkNames(d.Extensions.Allow, spelling.Extension, &err)
	r.deniedExtensions = checkNames(d.Extensions.Deny, spelling.Extension, &err)
	loaded := checkNames(d.Profiles, func(spec string) ([]*vulkan.Target, error) { return vulkan.Load(spec, dir) }, &err)
	if loaded != nil {
		r.targets = []*target{}
	}
	for _, source := range slices.Concat(loaded...) {
		r.targets = append(r.targets, p.add(source))
	}
	return r, err
}

func replace[T any](list *[]T, with []T) {
	if with != nil {
		*list = with
	}
}

func (r ruleSet) overriddenBy(o ruleSet) ruleSet {
	replace(&r.targets, o.targets)
	replace(&r.allowedCapabilities, o.allowedCapabilities)
	replace(&r.deniedCapabilities, o.deniedCapabilities)
	replace(&r.allowedExtensions, o.allowedExtensions)
	replace(&r.deniedExtensions, o.deniedExtensions)
	return r
}

func (r ruleSet) check(n needs.Need) (causes []*Cause) {
	for _, t := range r.targets {
		if c := t.check(n); c != nil {
			causes = append(causes, c)
		}
	}
	refuse := func(rule, subject, remedy string) {
		causes = append(causes, &Cause{Rule: rule, Severity: Error, Subject: subject, Reason: n.Reason, Remedy: remedy})
	}
	switch n.Kind {
	case needs.Capability, needs.Undeclared:
		capability, _ := spelling.Capability(n.Subject) // a stored name
		for _, implied := range reflect.Implied([]spv.Capability{capability}) {
			if slices.Contains(r.deniedCapabilities, implied) {
				refuse(RuleDeniedCapability, implied.String(), pick(implied == capability, "it is denied", "it is denied, and "+n.Subject+" implies it"))
			}
		}
		if r.allowedCapabilities != nil && !slices.Contains(r.allowedCapabilities, capability) {
			refuse(RuleDeniedCapability, n.Subject, "it is not among the allowed capabilities")
		}
	case needs.Extension:
		if slices.Contains(r.deniedExtensions, n.Subject) {
			refuse(RuleDeniedExtension, n.Subject, "it is denied")
		} else if r.allowedExtensions != nil && !slices.Contains(r.allowedExtensions, n.Subject) {
			refuse(RuleDeniedExtension, n.Subject, "it is not among the allowed extensions")
		}
	}
	return causes
}

// always returns what is wrong with a module whatever it is held to.
func always(n needs.Need) []*Cause {
	switch n.Kind {
	case needs.Undeclared:
		return []*Cause{{Rule: RuleUndeclared, Severity: Error, Subject: n.Subject, Reason: n.Reason, Remedy: "the module does not declare it"}}
	case needs.Unreflected:
		return []*Cause{unreadable("cannot be fully checked: " + n.Reason)}
	}
	return nil
}

func unreadable(cause string) *Cause {
	return &Cause{Rule: RuleUnreadable, Severity: Error, Reason: cause}
}

// judge holds modules to some rule sets. Modules share most of their needs, so it remembers them.
type judge struct {
	rules  []ruleSet
	byNeed map[needs.Need][]*Cause
}

const mostRemembered = 100_000

func (j *judge) verdict(stored []byte) (causes []*Cause) {
	list, err := needs.Decode(stored)
	if err != nil {
		return []*Cause{unreadable(err.Error())}
	}
	for _, n := range list {
		found, known := j.byNeed[n]
		if !known {
			found = always(n)
			for _, r := range j.rules {
				found = append(found, r.check(n)...)
			}
			if len(j.byNeed) == mostRemembered {
				clear(j.byNeed)
			}
			j.byNeed[n] = found
		}
		causes = append(causes, found...)
	}
	if len(causes) < 2 {
		return causes
	}
	seen := map[Cause]bool{}
	return slices.DeleteFunc(causes, func(c *Cause) bool {
		key := Cause{Rule: c.Rule, Severity: c.Severity, Profile: c.Profile, Subject: c.Subject, Entry: c.Entry, Actual: c.Actual, VUID: c.VUID}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
