//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
)

// varyDevices makes a folder of n distinct targets from the device reports, and returns its path.
func (b *bench) varyDevices(n int) string {
	folder := b.path("devices")
	reports, _ := filepath.Glob(filepath.Join(b.devices, "*.json"))
	if len(reports) == 0 {
		b.note(fmt.Errorf("%s holds no device report", b.devices))
	}
	b.note(os.Mkdir(folder, 0o777))
	for i := 0; i < n && b.err == nil; i++ {
		b.note(varyDevice(reports[i%len(reports)], folder, i))
	}
	return folder
}

var supported = regexp.MustCompile(`:\s*true\b`)

// varyDevice copies a report under another name, with about one feature in twenty taken away.
func varyDevice(path, folder string, variant int) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(uint64(variant), 0))
	data = supported.ReplaceAllFunc(data, func(match []byte) []byte {
		if random.IntN(20) == 0 {
			return []byte(": false")
		}
		return match
	})
	var report struct {
		Capabilities json.RawMessage            `json:"capabilities"`
		Profiles     map[string]json.RawMessage `json:"profiles"`
	}
	if err := json.Unmarshal(data, &report); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	renamed := map[string]json.RawMessage{}
	for name, profile := range report.Profiles {
		renamed[fmt.Sprint(name, "_", variant)] = profile
	}
	report.Profiles = renamed
	data, err = json.Marshal(report)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, fmt.Sprintf("device-%d.json", variant)), data, 0o666)
}
