// Package spvparse decodes and disassembles SPIR-V modules, driven by tables generated from the
// Khronos grammars. It covers SPIR-V 1.0 to 1.6, for Vulkan and OpenCL, in both byte orders.
//
// Parsing is not validation. An opcode, enum value or instruction set newer than the tables keeps
// its raw words as operands of [KindUnknown]; only a module that is structurally broken is refused.
package spvparse

//go:generate go run ../internal/tools/gen/spirv -grammars $SPVDB_SHARED/khronos/spirv -spellings ../internal/tools/gen/spirv/spellings.tsv
