// Package audittest audits a test's database.
package audittest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// Run audits a database against these targets, with no policy.
func Run(t testing.TB, db *store.Reader, profiles ...string) *verdict.Result {
	t.Helper()
	c, err := check.Prepare(check.Request{Families: finding.AuditRules, Demands: policy.Demands{Profiles: profiles}})
	require.NoError(t, err)
	result, err := c.Run(t.Context(), corpus.Corpus{Reader: db})
	require.NoError(t, err)
	return result
}
