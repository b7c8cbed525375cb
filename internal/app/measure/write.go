package measure

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
)

// WriteText tells what was done, with the commonest reasons for failure.
func WriteText(w io.Writer, summaries []Summary) error {
	const listed = 5
	var lines []string
	for _, s := range summaries {
		lines = append(lines, fmt.Sprintf("%s, %s: %s with figures, %d without; %s compiled, %d kept",
			s.GPU, s.Driver, render.Count(s.Measured, "stage"), s.Failed, render.Count(s.Compiled, "pipeline"), s.Kept))
		reasons := slices.SortedFunc(maps.Keys(s.Failures), func(a, b string) int {
			return cmp.Or(cmp.Compare(s.Failures[b], s.Failures[a]), cmp.Compare(a, b))
		})
		for _, reason := range reasons[:min(listed, len(reasons))] {
			lines = append(lines, fmt.Sprintf("%7d %s", s.Failures[reason], reason))
		}
		if len(reasons) > listed {
			lines = append(lines, "        and "+render.Count(len(reasons)-listed, "more reason")+", in gpu_failures")
		}
	}
	for i, line := range lines {
		lines[i] = safetext.Line(line) + "\n"
	}
	_, err := io.WriteString(w, strings.Join(lines, ""))
	return err
}
