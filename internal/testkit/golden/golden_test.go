package golden

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAChangeNeedsANewVersion(t *testing.T) {
	saved := parse(Pins{"version 1", "x", map[string]string{"same": "1", "changed": "2", "has gone": "3"}}.text())
	now := Pins{"version 1", "x", map[string]string{"same": "1", "changed": "4", "new": "5"}}
	assert.Equal(t, []string{"changed", "has gone", "new"}, now.unannounced(saved))
	now.Version = "version 2"
	assert.Empty(t, now.unannounced(saved))
}
