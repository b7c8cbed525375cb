package main

import (
	"os"

	"golang.org/x/term"

	"github.com/spvdb/spvdb/internal/base/safetext"
)

// stream is standard output or error. Whatever a command writes to it, a CI service takes none of
// it for a command.
type stream struct {
	*safetext.Log
	raw *os.File // for bytes that are not text, and for commands that are meant
}

func newStream(file *os.File) stream { return stream{safetext.NewLog(file), file} }

func (s stream) Fd() uintptr { return s.raw.Fd() }

func isTerminal(f interface{ Fd() uintptr }) bool { return term.IsTerminal(int(f.Fd())) }
