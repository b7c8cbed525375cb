#!/bin/sh
# Makes cmd/spvdb/default.pgo, the profile that go build optimises spvdb for, from a folder of shaders.
# Usage: internal/tools/pgo.sh CORPUS
set -eu
SPVDB_CORPUS=$(realpath "${1:?name a folder of shaders}")
export SPVDB_CORPUS
cd "$(dirname "$0")/../../cmd/spvdb"
trap 'rm -f spvdb.test mix.pprof' EXIT

go test -c -trimpath -pgo=off -o spvdb.test
# Without asyncpreemptoff, a busy machine's samples go to the runtime and not to the work.
GODEBUG=asyncpreemptoff=1 ./spvdb.test -test.run '^$' -test.bench Mix -test.benchtime 1x -test.cpuprofile mix.pprof
# Naming the program keeps the checkout's path out of the profile, and merging drops the system's libraries.
go tool pprof -symbolize=none -proto -output default.pgo spvdb.test mix.pprof mix.pprof
