package csvfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/spvdb/spvdb/internal/base/csvfile"
)

func table(t *testing.T, text string) (cells [][]string, err error) {
	path := filepath.Join(t.TempDir(), "t.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	f, err := csvfile.Read(path)
	if err != nil {
		return nil, err
	}
	header, rows, err := f.Table(nil)
	for _, row := range append([]csvfile.Row{header}, rows...) {
		cells = append(cells, row.Cells)
	}
	return cells, err
}

func TestEveryWayOfSavingGivesOneTable(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name\tn\r\né;x\t1,5\r\nb\t\r\n")
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain":      "name,n\né;x,\"1,5\"\nb,",
		"mark":       "\ufeff\"name\",n\r\né;x,\"1,5\"\r\nb,\r\n\r\n",
		"UTF-16":     utf16,
		"semicolons": "name;n\n\"é;x\";1,5\nb;\n;\n",
		"title":      "Costs, by name;;\n;;\nname;n;\n\"é;x\";1,5;\nb;;\n",
		"Excel hint": "sep=;\nname;n\n\"é;x\";1,5\nb;\n",
		"Macintosh":  "name,n\ré;x,\"1,5\"\rb,\r",
		"spaces":     "name , n\né;x, \"1,5\"\nb, \n",
	} {
		cells, err := table(t, text)
		require.NoError(t, err, name)
		assert.Equal(t, [][]string{{"name", "n"}, {"é;x", "1,5"}, {"b", ""}}, cells, name)
	}
}

func TestABadRowNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n\n1,2,3\n":      "t.csv: line 3: the header has 2 columns, and this row has 3",
		"a,b\n\"x\ny\",2\n1":  "line 4: the header has 2 columns, and this row has 1",
		"a,b\n1,\"2\n3,4\n":   "line 2: extraneous or missing \"",
		"a,b\n1,caf\xe9\n":    "line 2: it is not UTF-8",
		"Title\na,b,a\n1,2,3": "line 2: two columns are named a",
		"\n":                  "it has no header",
	} {
		_, err := table(t, text)
		assert.ErrorContains(t, err, want)
	}
}
