//go:build linux

// Command bench times spvdb beside one sweep of spirv-dis over a corpus, and prints the table of
// docs/performance.md. It needs spirv-dis and sqlite3 on the PATH.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"
)

func main() {
	corpus := flag.String("corpus", "", "folder of .spv files, which is copied and left as it is")
	copies := flag.Int("copies", 10, "size of the scaled corpus, in copies; 0 leaves it out")
	flag.Parse()
	log.SetFlags(0)
	if *corpus == "" {
		log.Fatal("usage: go run ./internal/tools/bench -corpus DIR")
	}
	dir, err := os.MkdirTemp("", "spvdb-bench-")
	if err != nil {
		log.Fatal(err)
	}
	b := &bench{dir: dir}
	b.runAll(*corpus, *copies)
	if err := os.RemoveAll(dir); err != nil || b.err != nil {
		log.Fatal(b.err, err)
	}
}

const (
	declaring = `SELECT path FROM files JOIN capabilities USING (module_id) WHERE capability = 'Float64'`
	holding   = `SELECT DISTINCT path FROM files JOIN instructions USING (module_id) WHERE opcode = 'OpImageTexelPointer'`
	histogram = `SELECT opcode, sum(n) FROM opcode_counts GROUP BY opcode ORDER BY 2 DESC`
	counting  = `SELECT opcode, count(*) FROM instructions GROUP BY opcode ORDER BY 2 DESC`
	defUse    = `SELECT d.opcode, count(*) FROM instructions u JOIN instructions d ON d.module_id = u.module_id AND d.result_id = u.operands->>0 WHERE `
	rareUse   = defUse + `u.opcode = 'OpImageTexelPointer' GROUP BY 1`
	largeUse  = defUse + `u.opcode = 'OpLoad' AND u.module_id IN (SELECT module_id FROM modules ORDER BY module_size DESC LIMIT 10) GROUP BY 1`
)

func (b *bench) runAll(corpus string, copies int) {
	b.run("go", "build", "-o", filepath.Join(b.dir, "spvdb"), "github.com/spvdb/spvdb/cmd/spvdb")
	files, inputBytes := b.copyCorpus(corpus, "corpus", 0)
	if b.err != nil {
		return
	}
	b.sweep = b.run("sh", "-c", `find "$0" -type f -print0 | xargs -0 -P2 -n1 spirv-dis | grep -c 'OpCapability Shader'`, b.warm("corpus")).time
	fmt.Printf("%d files, %d MB. One sweep takes %.0f s.\n\n", len(files), inputBytes/megabyte, b.sweep.Seconds())
	fmt.Println("| Work | Time | Times faster than a sweep | Bar | Peak memory | Holds |\n|---|--:|--:|--:|--:|---|")

	b.row("Full ingest", 3, b.spvdb("full.db", "ingest", b.warm("corpus")))
	lean := b.spvdb("lean.db", "ingest", "--lean", b.warm("corpus"))
	b.row("`ingest --lean`", 12, lean)
	b.row("`audit PATH --profile android-2022`", 12, b.spvdb("none.db", "audit", b.warm("corpus"), "--profile", "android-2022"))
	b.row("Ingest again, nothing changed", 100, median(func() cost { return b.spvdb("full.db", "ingest", b.path("corpus")) }))
	b.row("`audit` of the stored corpus", 100, median(func() cost { return b.spvdb("full.db", "audit", "--profile", "android-2022") }))
	b.questions(files[len(files)/2])
	b.otherCommands()
	b.row("Ingest again, 10 files changed", 100, median(func() cost {
		b.change(files, 10)
		return b.spvdb("full.db", "ingest", b.path("corpus"))
	}))

	fmt.Println("\n| Work | Figure | Bar | Holds |\n|---|--:|--:|---|")
	ratio("Full database, times the input", float64(b.size("full.db"))/float64(inputBytes), 3.5)
	ratio("Lean database, times the input", float64(b.size("lean.db"))/float64(inputBytes), 1)
	for i := range copies {
		b.copyCorpus(corpus, fmt.Sprint("scaled/", i), uint16(i))
	}
	if copies > 0 {
		time.Sleep(settle)
		scaled := b.spvdb("scaled.db", "ingest", "--lean", b.warm("scaled"))
		ratio(fmt.Sprintf("%d times the corpus, lean: times the time", copies), scaled.time.Seconds()/lean.time.Seconds(), 1.2*float64(copies))
		ratio(fmt.Sprintf("%d times the corpus, lean: peak MB", copies), float64(scaled.peak)/megabyte, mostMemory/megabyte)
	}
}

func (b *bench) questions(onePath string) {
	for _, q := range []struct {
		name, sql string
		bar       float64
	}{
		{"Files that declare a capability", declaring, 1000},
		{"Files that hold a rare opcode", holding, 1000},
		{"One module's instructions", `SELECT i.* FROM files JOIN instructions i USING (module_id) WHERE path = '` + onePath + `' ORDER BY position`, 1000},
		{"Opcode histogram", histogram, 100},
		{"Def-use join from a rare opcode", rareUse, 100},
		{"Def-use join from every load in the 10 largest modules", largeUse, 100},
	} {
		b.row(q.name, q.bar, median(func() cost { return b.spvdb("full.db", "query", q.sql) }))
		b.row(q.name+", in `sqlite3`", q.bar, median(func() cost { return b.run("sqlite3", "-readonly", b.path("full.db"), q.sql) }))
	}
	b.row("Opcode histogram by counting `instructions`", 0, b.spvdb("full.db", "query", counting))
}

// otherCommands have a bar for memory alone.
func (b *bench) otherCommands() {
	b.row("`requirements`", 0, b.spvdb("full.db", "requirements"))
	b.row("`report`", 0, b.spvdb("full.db", "report", "--profile", "android-2022", "--out", b.path("report.html")))
	b.row("`diff`", 0, b.spvdb("none.db", "diff", b.path("full.db"), b.path("lean.db")))
	b.row("`merge --lean`", 0, b.spvdb("merged.db", "merge", "--lean", b.path("full.db"), b.path("lean.db")))
	b.row("`export`", 0, b.spvdb("lean.db", "export", "--out", b.path("lake")))
}

func (b *bench) row(name string, bar float64, c cost) {
	if b.err != nil {
		return
	}
	faster, barText := b.sweep.Seconds()/c.time.Seconds(), ""
	if bar > 0 {
		barText = fmt.Sprint(bar)
	}
	fmt.Printf("| %s | %.3g s | %.1f | %s | %d MB | %s |\n", name, c.time.Seconds(), faster, barText, c.peak/megabyte, yesOrNo(faster >= bar && c.peak < mostMemory))
}

func ratio(name string, figure, most float64) {
	fmt.Printf("| %s | %.3g | %g | %s |\n", name, figure, most, yesOrNo(figure <= most))
}

func yesOrNo(holds bool) string {
	if holds {
		return "yes"
	}
	return "**no**"
}
