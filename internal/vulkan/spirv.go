package vulkan

import "github.com/spvdb/spvdb/spvparse"

// HighestSpirv returns the newest SPIR-V version that every device of this version takes.
func HighestSpirv(api Version) spvparse.Version {
	const first, step spvparse.Version = 0x10000, 0x100
	highest := first
	for {
		ways := SpirvEnables(highest + step)
		if len(ways) == 0 || !ways[0].Provider.coreAt(api) {
			return highest
		}
		highest += step
	}
}
