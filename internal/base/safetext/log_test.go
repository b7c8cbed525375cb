package safetext_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/base/safetext"
)

func TestALogHoldsNoCommandHoweverItIsWritten(t *testing.T) {
	for text, want := range map[string]string{
		"::error::a":                          `:\:error::a`,
		"a\n \t::error::b\r::c::":             "a\n \t:\\:error::b\r:\\:c::",
		"\u3000\u200b::a::":                   "\u3000\u200b:\\:a::",
		"a ##[error]b ###[c]":                 `a ##\[error]b ###\[c]`,
		"x/##vso[task.complete]##teamcity[a]": `x/##vso\[task.complete]##teamcity\[a]`,
		"std::min\né::a\n: :\n:a::b":          "std::min\né::a\n: :\n:a::b",
		"a##b[i] #[c] ##\n[":                  "a##b[i] #[c] ##\n[",
	} {
		assert.Equal(t, want, safetext.LogText(text))
		var byteByByte strings.Builder
		_, err := io.Copy(safetext.NewLog(&byteByByte), iotest.OneByteReader(strings.NewReader(text)))
		require.NoError(t, err)
		assert.Equal(t, want, byteByByte.String())
	}
}

func TestJSONKeepsItsMeaningThroughALog(t *testing.T) {
	logged := safetext.LogText(string(safetext.LogJSON([]byte(`["##[a] ##vso[b]",["##"]]`))))
	assert.NotContains(t, logged, "##[")
	require.True(t, json.Valid([]byte(logged)))
	assert.JSONEq(t, `["##[a] ##vso[b]",["##"]]`, logged)
}
