package comment_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/base/comment"
)

func TestManyLongListsFitOneComment(t *testing.T) {
	const lists, items = 20, 500
	var page comment.Page
	for range lists {
		list := page.List("item")
		for range items {
			list.Item(comment.Code(strings.Repeat("<", 400)))
		}
	}
	var text strings.Builder
	require.NoError(t, page.Write(&text))
	assert.Less(t, text.Len(), 65_536)
	assert.Equal(t, lists, strings.Count(text.String(), "left out for length"))
	assert.Contains(t, text.String(), "- <code>&lt;")
}
