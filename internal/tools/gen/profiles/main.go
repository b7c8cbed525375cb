// Command profiles turns the published Vulkan profiles into the built-in targets of package vulkan.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/tools/gen/gofile"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// Each row is spvdb's name, the name in the published file, and any name it was published under before.
var builtIn = [][]string{
	{"vulkan-1.0", "VP_LUNARG_minimum_requirements_1_0"},
	{"vulkan-1.1", "VP_LUNARG_minimum_requirements_1_1"},
	{"vulkan-1.2", "VP_LUNARG_minimum_requirements_1_2"},
	{"vulkan-1.3", "VP_LUNARG_minimum_requirements_1_3"},
	{"vulkan-1.4", "VP_LUNARG_minimum_requirements_1_4"},
	{"android-2021", "VP_ANDROID_vulkan_profile_2021", "VP_ANDROID_baseline_2021"},
	{"android-2022", "VP_ANDROID_vulkan_profile_2022", "VP_ANDROID_baseline_2022"},
	{"android-2025", "VP_ANDROID_vulkan_profile_2025"},
	{"android-15", "VP_ANDROID_15_requirements", "VP_ANDROID_15_minimums"},
	{"android-16", "VP_ANDROID_16_requirements", "VP_ANDROID_16_minimums"},
	{"android-17", "VP_ANDROID_17_requirements"},
	{"roadmap-2022", "VP_KHR_roadmap_2022"},
	{"roadmap-2024", "VP_KHR_roadmap_2024"},
	{"roadmap-2026", "VP_KHR_roadmap_2026"},
	{"desktop-2022", "VP_LUNARG_desktop_baseline_2022"},
	{"desktop-2023", "VP_LUNARG_desktop_baseline_2023"},
	{"desktop-2024", "VP_LUNARG_desktop_baseline_2024"},
	{"desktop-2026", "VP_LUNARG_desktop_baseline_2026"},
}

func main() {
	folder := flag.String("profiles", "", "folder of published profiles")
	out := flag.String("out", "builtin_gen.go", "file to write")
	flag.Parse()
	if err := generate(*folder, *out); err != nil {
		log.Fatal(err)
	}
}

func generate(folder, out string) error {
	published, err := vulkan.Load(folder, "", needs.Facts())
	if err != nil {
		return err
	}
	f := gofile.New("vulkan", "internal/tools/gen/profiles", "Facts from the profiles that Khronos, Google and LunarG publish in Vulkan-Profiles.")
	f.Line("import \"sync\"\n\nvar builtIn = sync.OnceValue(func() []*Target {\nreturn []*Target{")
	for _, names := range builtIn {
		i := slices.IndexFunc(published, func(t *vulkan.Target) bool { return t.Name == names[1] })
		if i < 0 {
			return fmt.Errorf("%s has no profile %s", folder, names[1])
		}
		f.Line("{Name: %q, Published: %s, API: %d, Choices: []Facts{", names[0], gofile.Strings(names[1:]), int(published[i].API))
		choices := published[i].Choices
		if strings.HasPrefix(names[0], "vulkan-") {
			// The published minimums state more than the specification guarantees, such as descriptor
			// indexing at 1.4. The registry's mandatory features and the limits' floors are the guarantee.
			choices = []vulkan.Facts{{}}
		}
		for _, facts := range choices {
			f.Line("{")
			for _, key := range slices.Sorted(maps.Keys(facts)) {
				f.Line("%q: %d,", string(key), facts[key])
			}
			f.Line("},")
		}
		f.Line("}},")
	}
	f.Line("}\n})")
	return f.Save(out)
}
