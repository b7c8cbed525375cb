package requirements

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// way is what to turn on to meet one need.
type way struct {
	keys     []vulkan.Key
	possible bool
}

type wayKey struct {
	api     vulkan.Version
	kind    needs.Kind
	subject string
	vuid    string
}

func (s *solver) way(api vulkan.Version, n needs.Need, sh *shape) way {
	key := wayKey{api, n.Kind, n.Subject, n.VUID}
	var enables []vulkan.Enable
	switch n.Kind {
	case needs.SpirvVersion:
		key.subject = fmt.Sprint(n.Value)
	case needs.Capability:
		// Where any of several features allows a capability, the one that the code uses is enough.
		for _, other := range sh.needs {
			if other.Kind == needs.Feature {
				key.subject += " " + other.Subject
			}
		}
	}
	if w, known := s.ways[key]; known {
		return w
	}
	switch n.Kind {
	case needs.SpirvVersion:
		enables = vulkan.SpirvEnables(spv.Version(n.Value))
	case needs.Capability, needs.Extension:
		enables = vulkan.Enables(n.Subject)
		used := func(e vulkan.Enable) bool { return slices.Contains(strings.Fields(key.subject), string(e.Key())) }
		if i := slices.IndexFunc(enables, used); i >= 0 {
			enables = enables[i : i+1]
		}
	case needs.Feature:
		enables = n.Feature().Ways()
	case needs.Limit:
		enables = []vulkan.Enable{{Provider: cmp.Or(n.Limit().Gate, vulkan.Version(0).Key())}}
	}
	s.ways[key] = cheapest(api, enables)
	return s.ways[key]
}

// cheapest prefers what the version has already, then fewer extensions, and Khronos' to a vendor's.
func cheapest(api vulkan.Version, enables []vulkan.Enable) (best way) {
	cost := func(w way) (total int) {
		for _, key := range w.keys {
			switch name := string(key); {
			case !key.IsExtension():
				total++
			case strings.HasPrefix(name, "VK_KHR_") || strings.HasPrefix(name, "VK_EXT_"):
				total += 2
			default:
				total += 100
			}
		}
		return total
	}
	for _, e := range enables {
		if w := open(api, e); w.possible && (!best.possible || cost(w) < cost(best)) {
			best = w
		}
	}
	return best
}

func open(api vulkan.Version, e vulkan.Enable) way {
	key := e.Key()
	required, ok := vulkan.ExtensionsFor(api, e.Requires...)
	if v, isVersion := key.Version(); isVersion {
		return way{possible: v <= api}
	}
	if key.IsExtension() {
		keys, usable := vulkan.ExtensionWithDependencies(api, key)
		return way{keys, ok && usable}
	}
	place, found := vulkan.Locate(api, key)
	// Only a device that has the portability extension can lack its features.
	if f := vulkan.FeatureByKey(key); len(required) > 0 || f != nil && f.IsPortability() {
		place.Extensions = nil
	}
	return way{slices.Concat([]vulkan.Key{key}, required, place.Extensions), ok && found}
}
