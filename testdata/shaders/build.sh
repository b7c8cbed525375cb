#!/bin/sh
# Compiles the demo renderer with glslang: today's build here, and one with no fog or large
# worlds in ../shaders-before, for spvdb diff.
set -eu
cd "$(dirname "$0")/src"
mkdir -p ../../shaders-before
for source in *.vert *.frag *.geom *.comp; do
	glslang --quiet -V -DFOG -DLARGE_WORLD "$source" -o "../$source.spv"
	glslang --quiet -V "$source" -o "../../shaders-before/$source.spv"
done
# A faulty shader with its source embedded, for spvdb lint.
cd ../../hazards
glslang --quiet -V -g blur.comp -o blur.comp.spv
