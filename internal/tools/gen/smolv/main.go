// Command smolv turns the table of how SMOL-V encodes each opcode into Go.
package main

import (
	"encoding/csv"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/tools/gen/gofile"
)

var columns = []string{"opcode", "name", "since_version", "has_type", "has_result", "relative_ids", "rest_varint"}

func main() {
	table := flag.String("table", "", "smolv-ops.tsv")
	out := flag.String("out", "encodings_gen.go", "file to write")
	flag.Parse()
	if err := generate(*table, *out); err != nil {
		log.Fatal(err)
	}
}

func generate(table, out string) error {
	file, err := os.Open(table)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		return err
	}
	if len(rows) == 0 || !slices.Equal(rows[0], columns) {
		return fmt.Errorf("%s does not have the columns %v", table, columns)
	}
	f := gofile.New("smolv", "internal/tools/gen/smolv", "Facts about the encoder of Aras Pranckevičius' SMOL-V.")
	f.Line("var encodings = [...]encoding{")
	for _, row := range rows[1:] {
		var fields gofile.Fields
		fields.Add("since", nonZero(row[2]))
		fields.Add("hasType", strconv.FormatBool(row[3] == "1"))
		fields.Add("hasResult", strconv.FormatBool(row[4] == "1"))
		fields.Add("relativeIDs", nonZero(row[5]))
		fields.Add("varints", strconv.FormatBool(row[6] == "1"))
		f.Line("%s: %s, // %s", row[0], fields, row[1])
	}
	f.Line("}")
	return f.Save(out)
}

func nonZero(number string) string {
	if number == "0" {
		return ""
	}
	return number
}
