//go:build linux

// Command bench times spvdb beside one sweep of spirv-dis over a corpus and beside the last
// release, and says whether each row holds its bar. Run it in the checkout. It needs git,
// spirv-dis and sqlite3 on the PATH.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"time"
)

// options is the flags.
type options struct {
	corpus, devices    string
	current, release   string
	rows, skip         *regexp.Regexp
	sweep              time.Duration
	sweepEvery         int
	copies, gameSize   int
	builds, buildFiles int
}

func parseFlags() options {
	o := options{rows: regexp.MustCompile(""), skip: regexp.MustCompile("^$")}
	flag.StringVar(&o.corpus, "corpus", "", "`folder` of .spv files, which is copied and left as it is")
	flag.StringVar(&o.devices, "devices", "", "`folder` of device reports, from which the targets of coverage are made")
	flag.StringVar(&o.current, "spvdb", "", "the `program` to time, in place of a build of the checkout")
	flag.StringVar(&o.release, "release", "3fd7a19", "the commit or `program` to compare with; empty for none")
	flag.TextVar(o.rows, "rows", o.rows, "run only the rows whose names match this `regexp`")
	flag.TextVar(o.skip, "skip", o.skip, "leave out the rows whose names match this `regexp`")
	flag.DurationVar(&o.sweep, "sweep", 0, "the `time` of a sweep, if an earlier run has measured it")
	flag.IntVar(&o.sweepEvery, "sweep-every", 1, "estimate the sweep from every `n`th file")
	flag.IntVar(&o.copies, "copies", 10, "size of the scaled corpus, in copies; 0 leaves it out")
	flag.IntVar(&o.gameSize, "game-size", 2000, "`MB` of the Unity bundle and of the RenderDoc capture; 0 leaves them out")
	flag.IntVar(&o.builds, "builds", 0, "in place of the rows, time a history of this many builds, at least 3")
	flag.IntVar(&o.buildFiles, "build-files", 10_000, "files in each build of the history")
	flag.Parse()
	return o
}

func main() {
	log.SetFlags(0)
	o := parseFlags()
	if o.corpus == "" || o.sweepEvery < 1 || o.builds != 0 && o.builds < 3 {
		log.Fatal("usage: go run ./internal/tools/bench -corpus DIR [-devices DIR]; -help lists the rest")
	}
	if err := run(o); err != nil {
		log.Fatal(err)
	}
}

func run(o options) error {
	dir, err := os.MkdirTemp("", "spvdb-bench-")
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b := &bench{options: o, ctx: ctx, dir: dir}
	if o.builds > 0 {
		b.runHistory()
	} else {
		b.runAll()
	}
	return errors.Join(b.err, os.RemoveAll(dir))
}

func (b *bench) runAll() {
	b.buildPrograms()
	b.files, b.inputBytes = b.copyCorpus(corpusFolder, 0)
	time.Sleep(settle)
	b.measureSweep()
	if b.err != nil {
		return
	}
	fmt.Println("| Work | Time | Times faster than a sweep | Bar | Than the last release | Bar | Peak memory | Holds |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|---|")
	for _, r := range b.allRows() {
		if b.wants(r.name) {
			b.measure(r)
		}
	}
	fmt.Println("\n| Work | Figure | Bar | Holds |\n|---|--:|--:|---|")
	b.printSizes()
	b.printScaling()
	b.printGames()
}

func (b *bench) wants(name string) bool {
	return b.err == nil && b.rows.MatchString(name) && !b.skip.MatchString(name)
}

func (b *bench) printSizes() {
	for _, d := range []struct {
		name, file string
		bar        float64
	}{{"Full", full, 3.5}, {"Lean", lean, 1}} {
		if info, err := os.Stat(b.ours.path(d.file)); err == nil {
			printFigure(d.name+" database, times the input", float64(info.Size())/float64(b.inputBytes), d.bar)
		}
	}
}

func (b *bench) printScaling() {
	name := fmt.Sprintf("%d times the corpus, lean", b.copies)
	if b.copies == 0 || !b.wants(name) {
		return
	}
	for i := range b.copies {
		b.copyCorpus(fmt.Sprint("scaled/", i), uint16(i))
	}
	time.Sleep(settle)
	scaled := b.ours.ingestAfresh("scaled.db", b.warm("scaled"))
	single := b.ours.ingestAfresh(lean, b.warm(corpusFolder))
	if b.err == nil {
		printFigure(name+": times the time", scaled.time.Seconds()/single.time.Seconds(), 1.2*float64(b.copies))
		printFigure(name+": peak MB", float64(scaled.peak)/megabyte, mostMemory/megabyte)
	}
}

func printFigure(name string, figure, most float64) {
	fmt.Printf("| %s | %.3g | %g | %s |\n", name, figure, most, yesOrNo(figure <= most))
}

func yesOrNo(holds bool) string {
	if holds {
		return "yes"
	}
	return "**no**"
}
