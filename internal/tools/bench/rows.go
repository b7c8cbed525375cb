//go:build linux

package main

import (
	"slices"
	"strings"
)

// row is one line of the table.
type row struct {
	name       string
	sweepBar   float64 // how many times faster than a sweep it must be, if at all
	releaseBar float64 // and than the last release; 0 where that has no such work
	databases  []string
	before     func() // runs ahead of each turn of the two programs
	run        func(*program) cost
	after      func() // runs once, when the row has been measured
}

// noWorse lets work take a tenth longer than it did in the last release.
const noWorse = 1 / 1.1

const (
	declaring = `SELECT path FROM files JOIN capabilities USING (module_id) WHERE capability = 'Float64'`
	holding   = `SELECT DISTINCT path FROM files JOIN instructions USING (module_id) WHERE opcode = 'OpImageTexelPointer'`
	histogram = `SELECT opcode, sum(n) FROM opcode_counts GROUP BY opcode ORDER BY 2 DESC`
	counting  = `SELECT opcode, count(*) FROM instructions GROUP BY opcode ORDER BY 2 DESC`
	defUse    = `SELECT d.opcode, count(*) FROM instructions u
		JOIN instructions d ON d.module_id = u.module_id AND d.result_id = u.operands->>0 WHERE `
	rareUse  = defUse + `u.opcode = 'OpImageTexelPointer' GROUP BY 1`
	largeUse = defUse + `u.opcode = 'OpLoad'
		AND u.module_id IN (SELECT module_id FROM modules ORDER BY module_size DESC LIMIT 10) GROUP BY 1`

	everyOperand     = `SELECT count(*) FROM operands WHERE kind = 'StorageClass' AND value = 'Workgroup'`
	operandsByValue  = `SELECT count(*) FROM operands WHERE value = 77`
	operandsInList   = `SELECT count(*) FROM operands WHERE value IN (77, 0.5, 'Workgroup')`
	everyInstruction = `SELECT count(*) FROM instructions WHERE ext_op = 'Pow'`
	everyType        = `SELECT count(DISTINCT module_id) FROM types WHERE kind = 'Float' AND width = 16`
	allCode          = `SELECT count(*) FROM code WHERE opcode LIKE 'OpImageSample%' AND loop_depth > 0`
	divergentCode    = `SELECT count(*) FROM code WHERE divergent AND opcode LIKE 'OpImageSample%'`
)

func (b *bench) allRows() []row {
	changed := command("Ingest again, 10 files changed", 100, noWorse, full, "ingest", b.path(corpusFolder))
	changed.before = func() { b.change(10) }
	return slices.Concat(b.corpusRows(), b.questionRows(), b.decodingRows(), b.hashRows(), b.pageRows(), b.otherRows(), []row{changed})
}

// command is a row that runs spvdb on one database.
func command(name string, sweepBar, releaseBar float64, database string, args ...string) row {
	r := row{name: name, sweepBar: sweepBar, releaseBar: releaseBar}
	r.run = func(p *program) cost { return p.run(database, slices.Clone(args)...) }
	if database != none {
		r.databases = []string{database}
	}
	return r
}

// corpusRows read the files.
func (b *bench) corpusRows() []row {
	corpus := b.path(corpusFolder)
	ingest := func(name string, sweepBar float64, database string) row {
		run := func(p *program) cost { return p.ingestAfresh(database, corpus) }
		return row{name: name, sweepBar: sweepBar, releaseBar: noWorse, run: run}
	}
	rows := []row{
		ingest("Full ingest", 3, full),
		ingest("`ingest --lean`", 12, lean),
		command("`audit PATH --profile android-2022`", 12, noWorse, none, "audit", corpus, "--profile", "android-2022"),
		command("`lint PATH`", 8, 1/1.4, none, "lint", corpus),
	}
	for i := range rows {
		rows[i].before = func() { b.warm(corpusFolder) }
	}
	return append(rows,
		command("Ingest again, nothing changed", 100, noWorse, full, "ingest", corpus),
		command("`audit` of the stored corpus", 100, noWorse, full, "audit", "--profile", "android-2022"),
	)
}

// oneModule is the rows of a relation for a file from the middle of the corpus.
func (b *bench) oneModule(relation string) string {
	path := strings.ReplaceAll(b.files[len(b.files)/2], "'", "''")
	return `SELECT r.* FROM files JOIN ` + relation + ` r USING (module_id) WHERE path = '` + path + `' ORDER BY position`
}

// questionRows ask the full database, through spvdb and through sqlite3.
func (b *bench) questionRows() []row {
	var rows []row
	ask := func(name string, sweepBar float64, sql string) {
		ours := command(name, sweepBar, noWorse, full, "query", sql)
		stock := ours
		stock.name += ", in `sqlite3`"
		stock.run = func(p *program) cost { return b.run("sqlite3", "-readonly", p.path(full), sql) }
		rows = append(rows, ours, stock)
	}
	ask("Files that declare a capability", 1000, declaring)
	ask("Files that hold a rare opcode", 1000, holding)
	ask("One module's instructions", 1000, b.oneModule("instructions"))
	ask("Opcode histogram", 100, histogram)
	ask("Def-use join from a rare opcode", 100, rareUse)
	ask("Def-use join from every load in the 10 largest modules", 100, largeUse)
	return append(rows, command("Opcode histogram by counting `instructions`", 0, noWorse, full, "query", counting))
}

func (b *bench) decodingRows() []row {
	return []row{
		command("Search all of `operands`", 0, noWorse, lean, "query", everyOperand),
		command("Search `operands` by `value`", 0, 2.5, lean, "query", operandsByValue),
		command("Search `operands` by a list of values", 0, 2.5, lean, "query", operandsInList),
		command("`grep 'FAdd(FMul(_, _), _)'`", 40, 0, full, "grep", "FAdd(FMul(_, _), _)"),
		command("Search all of `instructions`, lean", 0, noWorse, lean, "query", everyInstruction),
		command("Search all of `types`, lean", 0, noWorse, lean, "query", everyType),
		command("Search all of `code`", 10, noWorse, lean, "query", allCode),
		command("Search all of `code` by `divergent`", 10, noWorse, lean, "query", divergentCode),
		command("One module's `code`", 1000, noWorse, lean, "query", b.oneModule("code")),
	}
}

// hashRows ask for a hash that no module has, so that every kind is computed.
func (b *bench) hashRows() []row {
	return []row{
		command("`which`, of every kind of hash", 40, 0, lean, "which", "0123456789abcdef"),
		command("`similar`", 20, 0, lean, "similar", b.files[len(b.files)/2]),
	}
}

func (b *bench) otherRows() []row {
	both := func(name string, run func(*program) cost) row {
		return row{name: name, releaseBar: noWorse, databases: []string{full, lean}, run: run}
	}
	rows := []row{
		command("`requirements`", 0, noWorse, full, "requirements"),
		command("`report`", 0, noWorse, full, "report", "--profile", "android-2022", "--out", b.path("report.html")),
		both("`diff`", func(p *program) cost { return p.run(none, "diff", p.path(full), p.path(lean)) }),
		both("`merge --lean`", func(p *program) cost {
			defer p.remove("merged.db")
			return p.run("merged.db", "merge", "--lean", p.path(full), p.path(lean))
		}),
		exportRow(),
	}
	if b.devices == "" {
		return rows
	}
	return append(rows, command("`coverage` of the stored corpus, 70 targets", 20, noWorse, full, "coverage", "--profile", b.varyDevices(70)))
}

func exportRow() row {
	return row{name: "`export`", releaseBar: noWorse, databases: []string{lean}, run: func(p *program) cost {
		defer p.remove("lake")
		return p.run(lean, "export", "--out", p.path("lake"))
	}}
}
