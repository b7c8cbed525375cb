package main

import (
	"context"
	"errors"
	"io"
	"os"
)

// stdinPath stands for standard input on the command line.
const stdinPath = "-"

// withStdin runs use on a temporary copy of standard input, since many containers are read from their end.
func (a *app) withStdin(ctx context.Context, use func(file string) error) error {
	if isTerminal(a.stdin) {
		return errors.New("- reads a module from standard input; pipe one in, as in: glslc -g a.frag -o - | spvdb lint -")
	}
	file, err := os.CreateTemp("", "spvdb-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	copied := make(chan error, 1)
	go func() { // a read cannot be interrupted
		size, err := io.Copy(file, a.stdin)
		if size == 0 && err == nil {
			err = errors.New("standard input is empty; did the command before it fail?")
		}
		copied <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-copied:
		if err != nil {
			return err
		}
		return use(file.Name())
	}
}
