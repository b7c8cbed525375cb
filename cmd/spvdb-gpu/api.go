//go:build linux && (amd64 || arm64)

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"reflect"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/spvdb/spvdb/internal/gpu/vk"
)

// api is a Vulkan instance and its commands. One that the instance lacks is nil.
type api struct {
	vk.Commands
	instance uintptr
}

// newestAPI is Vulkan 1.4.
const newestAPI = 1<<22 | 4<<12

func minorVersion(version uint32) int { return int(version >> 12 & 0x3ff) }

func openAPI() (*api, error) {
	loader, err := purego.Dlopen("libvulkan.so.1", purego.RTLD_NOW)
	if err != nil {
		return nil, fmt.Errorf("there is no Vulkan loader (%w); install it, which is libvulkan1 on Debian and Ubuntu", err)
	}
	var address func(instance uintptr, name string) uintptr
	purego.RegisterLibFunc(&address, loader, "vkGetInstanceProcAddr")
	a := &api{}
	bind := func() {
		for field, value := range reflect.ValueOf(&a.Commands).Elem().Fields() {
			if function := address(a.instance, "vk"+field.Name); function != 0 {
				purego.RegisterFunc(value.Addr().Interface(), function)
			}
		}
	}
	bind()
	extensions := cStrings([]string{"VK_EXT_debug_report"}) // which the loader itself has
	info := vk.InstanceCreateInfo{
		PApplicationInfo:      vk.ApplicationInfo{PApplicationName: cString("spvdb"), ApiVersion: newestAPI}.Typed(),
		EnabledExtensionCount: count(extensions), PpEnabledExtensionNames: first(extensions),
	}
	if err := check(a.CreateInstance(info.Typed(), nil, &a.instance)); err != nil {
		return nil, fmt.Errorf("no Vulkan driver could be loaded (%w)", err)
	}
	bind()
	return a, a.printErrors()
}

// printErrors passes on what the driver says of a shader, which is often its last word before a crash.
func (a *api) printErrors() error {
	report := func(_, _, _, _, _ uintptr, _, message *byte, _ uintptr) uintptr {
		length := 0
		for *(*byte)(unsafe.Add(unsafe.Pointer(message), length)) != 0 {
			length++
		}
		fmt.Fprintln(os.Stderr, unsafe.String(message, length))
		return 0
	}
	info := vk.DebugReportCallbackCreateInfoEXT{Flags: vk.DebugReportErrorBitEXT, PfnCallback: purego.NewCallback(report)}
	return check(a.CreateDebugReportCallbackEXT(a.instance, info.Typed(), nil, new(uintptr)))
}

func check(result vk.Result) error {
	if result >= vk.Success {
		return nil
	}
	if name, known := vk.ResultNames[result]; known {
		return errors.New(name)
	}
	return fmt.Errorf("VkResult %d", result)
}

// enumerate asks for a count, and then for that many items, each of which starts as blank.
func enumerate[T any](blank T, call func(count *uint32, items *T) vk.Result) ([]T, error) {
	var n uint32
	if err := check(call(&n, nil)); err != nil || n == 0 {
		return nil, err
	}
	items := make([]T, n)
	for i := range items {
		items[i] = blank
	}
	err := check(call(&n, &items[0]))
	return items[:n], err
}

func count[T any](items []T) uint32 { return uint32(len(items)) }

func first[T any](items []T) *T {
	if len(items) == 0 {
		return nil
	}
	return &items[0]
}

func bool32(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

func cString(text string) *byte { return first([]byte(text + "\x00")) }

func cStrings(texts []string) (pointers []*byte) {
	for _, text := range texts {
		pointers = append(pointers, cString(text))
	}
	return pointers
}

func goString(text []byte) string {
	text, _, _ = bytes.Cut(text, []byte{0})
	return string(text)
}
