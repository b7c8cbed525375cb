package driver

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const program = "spvdb-gpu"

// findProgram looks beside spvdb, and then on PATH.
func findProgram() (string, error) {
	if runtime.GOOS != "linux" {
		return "", errors.New("compiling for a GPU needs Linux; a database that was measured there can be read anywhere")
	}
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), program)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", errors.New(program + " is neither beside spvdb nor on PATH; it is in the Linux archives, " +
			"or run go install ./cmd/" + program + " in spvdb's source")
	}
	return path, nil
}

const installRADV = "install Mesa's AMD driver and the Vulkan loader (on Debian and Ubuntu: apt-get install mesa-vulkan-drivers libvulkan1), " +
	"or name a manifest with --driver"

// findRADV returns the manifest of Mesa's AMD driver. It looks where the Vulkan loader would.
func findRADV() (string, error) {
	if chosen := cmp.Or(os.Getenv("VK_DRIVER_FILES"), os.Getenv("VK_ICD_FILENAMES")); chosen != "" {
		return chosen, nil
	}
	home, _ := os.UserHomeDir()
	folders := strings.Join([]string{
		cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")),
		cmp.Or(os.Getenv("XDG_CONFIG_DIRS"), "/etc/xdg"),
		"/etc",
		cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share")),
		cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share"),
	}, ":")
	machine := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	for _, folder := range filepath.SplitList(folders) {
		for _, name := range []string{"radeon_icd." + machine + ".json", "radeon_icd.json"} {
			path := filepath.Join(folder, "vulkan", "icd.d", name)
			if _, err := os.Stat(path); err == nil {
				return path, nil
			}
		}
	}
	return "", errors.New("RADV is not installed; " + installRADV)
}

func (o Options) manifest(chip string) (string, error) {
	switch {
	case o.Manifest != "":
		if _, err := os.Stat(o.Manifest); err != nil {
			return "", fmt.Errorf("the driver's manifest: %w", err)
		}
		return filepath.Abs(o.Manifest)
	case chip == Local:
		return "", nil
	}
	return findRADV()
}

// environment is the user's, with every cache and layer off. family is empty for the machine's own GPU.
func environment(manifest, family string) []string {
	adding := func(name, flags string) string { return name + "=" + strings.Trim(os.Getenv(name)+","+flags, ",") }
	env := append(os.Environ(),
		"MESA_SHADER_CACHE_DISABLE=true", "__GL_SHADER_DISK_CACHE=0", adding("RADV_DEBUG", "nocache"),
		"VK_LOADER_LAYERS_DISABLE=~implicit~", "NODEVICE_SELECT=1",
		adding("RADV_PERFTEST", "rt,ext_ms"), // older versions hide ray tracing and mesh shaders
	)
	if manifest != "" {
		env = append(env, "VK_DRIVER_FILES="+manifest, "VK_ICD_FILENAMES="+manifest)
	}
	if family != "" {
		env = append(env, "RADV_FORCE_FAMILY="+family, "AMDGPU_GPU_ID="+family)
	}
	return env
}

// tuning returns the user's settings that change what Mesa's compilers make, each after a space.
func tuning() (settings string) {
	for _, name := range []string{"RADV_PERFTEST", "RADV_DEBUG", "ACO_DEBUG", "NIR_SKIP", "INTEL_DEBUG"} {
		if value := os.Getenv(name); value != "" {
			settings += " " + name + "=" + value
		}
	}
	return settings
}
