//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
)

// The databases of the corpus that each program has.
const (
	full = "full.db"
	lean = "lean.db"
	none = "none.db"
)

// program is a build of spvdb, with files of its own.
type program struct {
	bench      *bench
	name       string
	executable string
}

func (b *bench) buildPrograms() {
	b.ours = &program{b, "current", b.current}
	if b.current == "" {
		b.ours.build(".")
	}
	if b.release == "" {
		return
	}
	executable, err := exec.LookPath(b.release)
	b.theirs = &program{b, "release", executable}
	if err != nil { // then it is a commit
		source := b.theirs.path("source")
		b.note(os.Mkdir(source, 0o777))
		b.run("git", "archive", "--output", source+".tar", b.release)
		b.run("tar", "-xf", source+".tar", "-C", source)
		b.theirs.build(source)
	}
}

func (p *program) build(source string) {
	p.executable = p.path("spvdb")
	p.bench.run("go", "build", "-C", source, "-trimpath", "-o", p.executable, "./cmd/spvdb")
}

func (p *program) path(name string) string { return filepath.Join(p.bench.dir, p.name+"-"+name) }

func (p *program) run(database string, args ...string) cost {
	const findings = 1
	return p.bench.runAllowing(findings, p.executable, append(args, "--db", p.path(database))...)
}

func (p *program) remove(name string) { p.bench.note(os.RemoveAll(p.path(name))) }

// ingestAfresh makes a database, which is lean unless it is the full one.
func (p *program) ingestAfresh(database, folder string) cost {
	p.remove(database)
	if database == full {
		return p.run(database, "ingest", folder)
	}
	return p.run(database, "ingest", "--lean", folder)
}

// require makes the databases that no earlier row has made.
func (p *program) require(databases ...string) {
	for _, database := range databases {
		if _, err := os.Stat(p.path(database)); err != nil {
			p.ingestAfresh(database, p.bench.path(corpusFolder))
		}
	}
}
