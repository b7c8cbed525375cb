package vulkan

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

const vendorKey Key = "vendorID"

// facts reads what one block states.
func (b block) facts(v *vocabulary) (Facts, error) {
	facts := Facts{}
	for name := range b.Extensions {
		key := Key(name)
		if err := v.checkSpelling(key); err != nil {
			return nil, err
		}
		if key.IsExtension() && v.has(key) {
			facts[key] = 1
		}
	}
	ofVersions := Facts{}
	for _, section := range []map[string]members{b.Features, b.Properties} {
		for structName, values := range section {
			if err := v.checkSpelling(Key(structName)); err != nil {
				return nil, err
			}
			into := facts
			if strings.HasPrefix(structName, versionStructPrefix) {
				into = ofVersions
			}
			if err := into.addMembers(v, structName, values); err != nil {
				return nil, fmt.Errorf("%s: %w", structName, err)
			}
		}
	}
	// Reports get the promoted structs wrong, so where a Vulkan1x struct speaks, it alone counts.
	maps.DeleteFunc(facts, func(key Key, _ int64) bool {
		_, stated := ofVersions[key.member()]
		return stated
	})
	maps.Copy(facts, ofVersions)
	return facts, nil
}

const versionStructPrefix = structPrefix + "Vulkan1"

func (f Facts) addMembers(v *vocabulary, structName string, values members) error {
	for name, text := range values {
		key := memberKey(structName, name)
		err := v.checkSpelling(key)
		if err != nil {
			return err
		}
		switch {
		case slices.Contains([]string{"limits", "features", "properties"}, strings.ToLower(name)):
			err = f.addNested(v, structName, text)
		case key == vendorKey:
			f[key] = 1
		case !v.has(key) || string(text) == "null":
		case flagMembers[name] != "":
			err = f.addFlags(key, flagTypes[flagMembers[name]], elements(text))
		case isFractional(key):
			err = f.addFraction(key, text)
		default:
			err = f.addValue(key, text)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (f Facts) addNested(v *vocabulary, structName string, text json.RawMessage) error {
	var nested members
	if err := json.Unmarshal(text, &nested); err != nil {
		return err
	}
	return f.addMembers(v, structName, nested)
}

// elements returns the items of a list or the sides of an extent, and any other value by itself.
func elements(text json.RawMessage) []json.RawMessage {
	var list []json.RawMessage
	if json.Unmarshal(text, &list) == nil {
		return list
	}
	var extent struct{ Width, Height json.RawMessage }
	if json.Unmarshal(text, &extent) == nil && extent.Width != nil && extent.Height != nil {
		return []json.RawMessage{extent.Width, extent.Height}
	}
	return []json.RawMessage{text}
}

func (f Facts) addValue(key Key, text json.RawMessage) error {
	isScalar := text[0] != '[' && text[0] != '{'
	if !isScalar {
		f.add(key, 0)
	}
	for i, item := range elements(text) {
		value, ok := parseScalar(item)
		switch {
		case !ok:
			return fmt.Errorf("%s is not true, false or a whole number", item)
		case isScalar:
			f.add(key, value)
		default:
			f.add(key.WithIndex(i), value)
		}
	}
	return nil
}

// parseScalar reads a Boolean or a whole number. Either may be quoted, as 64-bit numbers often are.
func parseScalar(text json.RawMessage) (value int64, ok bool) {
	word := strings.Trim(string(text), `"`)
	switch word {
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	base := 10
	if strings.HasPrefix(word, "0x") {
		base = 0
	}
	n, err := strconv.ParseInt(word, base, 64)
	if err == nil || errors.Is(err, strconv.ErrRange) {
		return n, true
	}
	decimal, err := strconv.ParseFloat(word, 64)
	return int64(decimal), err == nil && decimal == math.Trunc(decimal) && math.Abs(decimal) < math.MaxInt64
}
