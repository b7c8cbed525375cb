package driver

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Local stands for the machine's own GPU.
const Local = "local"

// chips gives RADV's name for the chip that is in a product, or that another version of RADV calls otherwise.
var chips = map[string]string{
	"steam-deck": "vangogh",
	"rx-580":     "polaris10",
	"rx-5700":    "navi10",
	"rx-6600":    "navi23",
	"rx-6700":    "navi22",
	"rx-6800":    "navi21",
	"rx-7900":    "gfx1100",
	"navi31":     "gfx1100",
	"navi32":     "gfx1101",
	"navi33":     "gfx1102",
}

// Chip returns the name under which a GPU's figures are kept.
func Chip(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	return cmp.Or(chips[strings.NewReplacer(" ", "-", "_", "-").Replace(name)], name)
}

// Names lists some of the names that a GPU can be given by. The driver knows more chips.
func Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(chips)), maps.Values(chips))
	return slices.Compact(slices.Sorted(slices.Values(append(names, Local))))
}

// families returns what some version of RADV calls the chip.
func families(chip string) []string {
	names := []string{chip}
	for name, same := range chips {
		if same == chip && !strings.Contains(name, "-") {
			names = append(names, name)
		}
	}
	return names
}
