package render

import (
	"database/sql/driver"
	"math"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func rendered(t *testing.T, format string, width int, columns []string, rows ...[]driver.Value) string {
	var text strings.Builder
	require.NoError(t, All(New(format, &text, width), columns, rows))
	return text.String()
}

func TestFormats(t *testing.T) {
	for format, want := range map[string]string{
		"table":    "z          a\n----  ------\nx,\"y      -2\nNULL  -1e999\n",
		"csv":      "z,a\n\"x,\"\"y\",-2\n,-1e999\n",
		"tsv":      "z\ta\nx,\"y\t-2\n\t-1e999\n",
		"json":     "[\n{\"z\":\"x,\\\"y\",\"a\":-2},\n{\"z\":null,\"a\":-1e999}\n]\n",
		"jsonl":    "{\"z\":\"x,\\\"y\",\"a\":-2}\n{\"z\":null,\"a\":-1e999}\n",
		"markdown": "| z | a |\n| --- | --- |\n| x,\"y | -2 |\n|  | -1e999 |\n",
	} {
		got := rendered(t, format, 0, []string{"z", "a"}, []driver.Value{`x,"y`, int64(-2)}, []driver.Value{nil, math.Inf(-1)})
		assert.Equal(t, want, got, format)
	}
	assert.Equal(t, "[]\n", rendered(t, "json", 0, []string{"a"}))
}

func TestTextStaysText(t *testing.T) {
	cell := func(format, text string) string { return rendered(t, format, 0, []string{"a"}, []driver.Value{text}) }
	for _, format := range Formats {
		assert.Regexp(t, `^[ -~\n]*$`, cell(format, "\x1b[2J\u009b\u202e\r\xff\x00"), format)
	}
	for _, formula := range []string{"=1+1", "+1", "-1", "@SUM(A1)", " =1"} {
		assert.Equal(t, "a\n'"+formula+"\n", cell("csv", formula))
		assert.Equal(t, "a\n'"+formula+"\n", cell("tsv", formula))
	}
	assert.Equal(t, "a\nx\\t=1\\n\n", cell("tsv", "x\t=1\n"))
	assert.Contains(t, cell("markdown", "<b>[x](y)|`"), "| &lt;b&gt;\\[x\\](y)\\|\\` |")
}

func TestATableFitsATerminalAndIsWholeWhenPiped(t *testing.T) {
	path := strings.Repeat("日本/", 60) + "sky.spv"
	columns, row := []string{"path", "size"}, []driver.Value{path, int64(123456789)}
	assert.Contains(t, rendered(t, "table", 0, columns, row), path)
	fitted := rendered(t, "table", 30, columns, row)
	assert.Regexp(t, `….*/sky.spv +123456789`, fitted)
	for line := range strings.Lines(fitted) {
		assert.LessOrEqual(t, uniseg.StringWidth(line), 30)
	}
}
