//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// The databases of the history: every build, and its last two alone.
const (
	everyBuild = "every.db"
	twoBuilds  = "two.db"
)

// runHistory stores build after build of one folder, in which one file in a hundred changes each time.
func (b *bench) runHistory() {
	b.release = ""
	b.buildPrograms()
	sources := b.pickSources()
	for i := range sources {
		b.putShader(i, sources[i], 0)
	}
	time.Sleep(settle)
	var first int64
	for build := 1; build < b.builds && b.err == nil; build++ {
		if build == b.builds-1 {
			time.Sleep(settle)
			b.ingestBuild(twoBuilds, build)
		}
		b.ingestBuild(everyBuild, build)
		if build == 1 {
			first = b.ledgerBytes()
		}
		for i := build % 100; i < len(sources); i += 100 {
			b.putShader(i, sources[(i+1)%len(sources)], uint16(build)) // other code, and a new module
		}
	}
	time.Sleep(settle)
	if b.err != nil {
		return
	}
	fmt.Printf("%d builds of %d files, in lean databases.\n\n", b.builds, len(sources))
	fmt.Printf("| Work | With 2 builds | With %d | Times as long | Bar | Holds |\n|---|--:|--:|--:|--:|---|\n", b.builds)
	for _, database := range []string{twoBuilds, everyBuild} {
		b.run("cp", b.ours.path(database), b.ours.path(database+".before"))
	}
	b.compareHistories("The last ingest", func(database string) cost {
		b.run("cp", b.ours.path(database+".before"), b.ours.path(database))
		syscall.Sync()
		return b.ingestBuild(database, b.builds)
	})
	for _, command := range []string{"audit --label @latest --profile android-2022", "diff @previous @latest"} {
		b.compareHistories("`"+command+"`", func(database string) cost { return b.ours.run(database, strings.Fields(command)...) })
	}
	if grown := b.ledgerBytes() - first; b.err == nil {
		fmt.Println("\n| Work | Figure | Bar | Holds |\n|---|--:|--:|---|")
		printFigure("Bytes for each file of each later build, without its new modules", float64(grown)/float64((b.builds-1)*len(sources)), 29)
	}
}

// pickSources lists modules from all over the corpus.
func (b *bench) pickSources() (picked []string) {
	var all []string
	b.note(filepath.WalkDir(b.corpus, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(path) == ".spv" {
			all = append(all, path)
		}
		return err
	}))
	if len(all) < b.buildFiles {
		b.note(fmt.Errorf("%s has fewer than %d .spv files", b.corpus, b.buildFiles))
		return nil
	}
	for i := range b.buildFiles {
		picked = append(picked, all[i*len(all)/b.buildFiles])
	}
	return picked
}

func (b *bench) putShader(number int, source string, variant uint16) {
	name := filepath.Join(b.path(corpusFolder), fmt.Sprintf("materials/set%03d/shader%06d.spv", number/100, number))
	data, err := os.ReadFile(source)
	if b.note(err); b.err == nil {
		b.note(os.MkdirAll(filepath.Dir(name), 0o777))
		b.note(os.WriteFile(name, vary(data, variant), 0o666))
	}
}

func (b *bench) ingestBuild(database string, build int) cost {
	return b.ours.run(database, "ingest", "--lean", "--label", fmt.Sprint("nightly-", build), b.path(corpusFolder))
}

// ledgerBytes returns the room, with indexes, of the tables that say which build holds what.
func (b *bench) ledgerBytes() int64 {
	const query = `SELECT sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name)
		WHERE tbl_name GLOB '_*_rows' OR tbl_name IN ('_builds', '_roots', '_scopes', '_revisions')`
	out, err := exec.CommandContext(b.ctx, "sqlite3", "-readonly", b.ours.path(everyBuild), query).Output()
	b.note(err)
	size, err := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64)
	b.note(err)
	return size
}

// compareHistories lets the two databases take turns, so that both meet the same noise.
func (b *bench) compareHistories(name string, run func(database string) cost) {
	const turns, bar = 5, 1.5
	var short, long []cost
	for range turns {
		short, long = append(short, run(twoBuilds)), append(long, run(everyBuild))
	}
	if two, every := median(short).time.Seconds(), median(long).time.Seconds(); b.err == nil {
		fmt.Printf("| %s | %.3g s | %.3g s | %.2f | %g | %s |\n", name, two, every, every/two, bar, yesOrNo(every/two <= bar))
	}
}
