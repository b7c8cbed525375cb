// Command spvdb-gpu compiles pipelines with a Vulkan driver, for spvdb measure. It is a program of
// its own so that spvdb stays static, and so that a driver's crash costs one pipeline.
package main
