// Package suggest finds what a misspelt name was meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate closest to name, or "" when none is close.
func Nearest(name string, candidates []string) (nearest string) {
	name = strings.ToLower(name)
	best := max(2, len(name)/3) + 1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, lower)
		if len(name) > 2 && strings.Contains(lower, name) {
			distance = min(distance, 2)
		}
		if distance < best {
			nearest, best = candidate, distance
		}
	}
	return nearest
}

// Hint returns "; did you mean X?" to end a message with, or "" when no candidate is close.
func Hint(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}
