package queries_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/queries"
)

func TestArgumentsBindAsWhatTheyLookLike(t *testing.T) {
	db := dbtest.OfModule(t, plain)
	for argument, want := range map[string]string{
		"1": "integer|1", "-0.5": "real|-0.5", "1e3": "real|1000.0", "'1'": "text|1", "007": "text|007", "": "text|",
		"18446744073709551615": "text|18446744073709551615", "x'; DROP TABLE files; --": "text|x'; DROP TABLE files; --",
	} {
		assert.Equal(t, []string{want}, db.Rows(`SELECT typeof(:x), :x`, "x="+argument))
	}
}

func TestEveryStatementRuns(t *testing.T) {
	dbtest.OfModule(t, plain).Expect("SELECT ';' -- ; :no\n; /* ; */ SELECT 2;;", ";", "2")
}

func TestErrorsSayWhatToTry(t *testing.T) {
	db := dbtest.OfModule(t, plain)
	for _, c := range []struct {
		sql, want string
		arguments []string
	}{
		{"SELECT * FROM capabilitys", "did you mean capabilities?", nil},
		{"SELECT pth FROM files", "did you mean path?", nil},
		{`SELECT "pth" FROM files`, "no such column", nil},
		{"SELECT stage FROM files", "it is a column of entry_points", nil},
		{"SELECT :x", "-p x=VALUE", nil},
		{"SELECT ?", "parameters need names", nil},
		{"-- nothing", "no SQL", nil},
		{"@workgroups", "did you mean over?", []string{"ovr=1"}},
		{"@workgroups", "must be a number", []string{"over=many"}},
		{"@capability", "did you mean Float64?", []string{"name=Flaot64"}},
		{"@opcode", "did you mean OpKill?", []string{"name=OpKil"}},
	} {
		_, err := db.Try(false, c.sql, c.arguments...)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAnAliasInALiteralIsWarnedOf(t *testing.T) {
	assert.Equal(t, []string{"'StorageUniformBufferBlock16' is an alias; the database stores it as 'StorageBuffer16BitAccess'"},
		queries.Query{SQL: `SELECT 'Float64', 'StorageUniformBufferBlock16' -- 'ShadingRateNV'`}.Warnings(nil))
}
