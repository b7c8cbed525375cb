//go:build linux && (amd64 || arm64)

package main

import (
	"math"
	"strconv"
	"unsafe"

	"github.com/spvdb/spvdb/internal/gpu/vk"
	"github.com/spvdb/spvdb/internal/gpu/wire"
)

func (c *compilation) executables(pipeline uintptr) ([]wire.Executable, error) {
	type properties = vk.PipelineExecutablePropertiesKHR
	listed, err := enumerate(*properties{}.Typed(), func(n *uint32, items *properties) vk.Result {
		return c.GetPipelineExecutablePropertiesKHR(c.device, vk.PipelineInfoKHR{Pipeline: pipeline}.Typed(), n, items)
	})
	if err != nil {
		return nil, err
	}
	executables := make([]wire.Executable, len(listed))
	for i := range listed {
		e := &executables[i]
		e.Name, e.Stages = goString(listed[i].Name[:]), listed[i].Stages
		which := vk.PipelineExecutableInfoKHR{Pipeline: pipeline, ExecutableIndex: uint32(i)}.Typed()
		e.Statistics, err = c.statistics(which)
		if err == nil && c.WantCode {
			e.Code, err = c.machineCode(which)
		}
		if err != nil {
			return nil, err
		}
	}
	return executables, nil
}

func (c *compilation) statistics(which *vk.PipelineExecutableInfoKHR) (statistics []wire.Statistic, err error) {
	type statistic = vk.PipelineExecutableStatisticKHR
	listed, err := enumerate(*statistic{}.Typed(), func(n *uint32, items *statistic) vk.Result {
		return c.GetPipelineExecutableStatisticsKHR(c.device, which, n, items)
	})
	for i := range listed {
		statistics = append(statistics, wire.Statistic{Name: goString(listed[i].Name[:]), Value: number(listed[i].Format, listed[i].Value)})
	}
	return statistics, err
}

func number(format uint32, bits uint64) string {
	switch format {
	case vk.PipelineExecutableStatisticFormatBool32KHR:
		return strconv.FormatUint(uint64(uint32(bits)), 10)
	case vk.PipelineExecutableStatisticFormatInt64KHR:
		return strconv.FormatInt(int64(bits), 10)
	case vk.PipelineExecutableStatisticFormatFloat64KHR:
		value := math.Float64frombits(bits)
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return "null"
		}
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return strconv.FormatUint(bits, 10)
}

// machineCode returns the last representation that is text, as Vulkan lists them in the order in which they are made.
func (c *compilation) machineCode(which *vk.PipelineExecutableInfoKHR) (string, error) {
	type representation = vk.PipelineExecutableInternalRepresentationKHR
	get := func(n *uint32, items *representation) vk.Result {
		return c.GetPipelineExecutableInternalRepresentationsKHR(c.device, which, n, items)
	}
	listed, err := enumerate(*representation{}.Typed(), get)
	if err != nil || len(listed) == 0 {
		return "", err
	}
	var text []byte
	for i := range listed {
		data := make([]byte, listed[i].DataSize)
		listed[i].PData = unsafe.Pointer(first(data))
		if listed[i].IsText != 0 {
			text = data
		}
	}
	err = check(get(new(count(listed)), first(listed)))
	return goString(text), err
}
