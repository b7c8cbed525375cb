package vulkan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// flagValue is a bit of a mask, or a value of an enum.
type flagValue struct {
	name  string
	value int64
	isBit bool
}

func (v flagValue) in(number int64) bool {
	if v.isBit {
		return number&v.value != 0
	}
	return number == v.value
}

func flagsIn(number int64, values []flagValue) (names []string) {
	for _, v := range values {
		if v.in(number) {
			names = append(names, v.name)
		}
	}
	return names
}

// stageUnions are the names that stand for several stages.
var stageUnions = map[string]int64{"VK_SHADER_STAGE_ALL_GRAPHICS": 0x1f, "VK_SHADER_STAGE_ALL": 0x7fffffff}

// addFlags stores a member whose items are names or numbers.
func (f Facts) addFlags(member Key, values []flagValue, items []json.RawMessage) error {
	var names []string
	for _, item := range items {
		word := strings.Trim(string(item), `"`)
		number, isNumber := parseScalar(item)
		switch {
		case isNumber && word != "true" && word != "false":
			names = append(names, flagsIn(number, values)...)
		case strings.HasPrefix(word, "VK_") && word != "VK_TRUE" && word != "VK_FALSE":
			names = append(names, canonical(word))
		default:
			return fmt.Errorf("%s is not a flag's name or a whole number", item)
		}
	}
	f.add(member, 0)
	for _, name := range names {
		for _, flag := range expandUnion(name, names, values) {
			f.add(member.WithFlag(flag), 1)
		}
	}
	return nil
}

// expandUnion returns the flags that name stands for among listed. Reports list a union of stages
// as soon as any one of its bits is set, so it counts only where none of them stands beside it.
func expandUnion(name string, listed []string, values []flagValue) []string {
	mask, isUnion := stageUnions[name]
	if !isUnion {
		return []string{name}
	}
	stages := flagsIn(mask, values)
	if slices.ContainsFunc(stages, func(stage string) bool { return slices.Contains(listed, stage) }) {
		return nil
	}
	return stages
}
