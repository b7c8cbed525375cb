//go:build !(linux && (amd64 || arm64))

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "spvdb-gpu runs only on Linux, on amd64 or arm64")
	os.Exit(2)
}
