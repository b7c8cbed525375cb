package codediff

import "github.com/aymanbagabas/go-udiff/lcs"

// align returns the indexes of the items that two sequences have in common, in order.
func align(sequences [2][]string) [][2]int {
	return alignBetween(sequences, [2]int{}, [2]int{len(sequences[oldSide]), len(sequences[newSide])}, nil)
}

// alignBetween makes up for the library's search, which gives up after a hundred edits:
// it spends none on items that the other side lacks, and searches again in what was left.
func alignBetween(sequences [2][]string, from, to [2]int, common [][2]int) [][2]int {
	var items [2][]string
	var indexes [2][]int
	for side := range sequences {
		other := map[string]bool{}
		for _, item := range sequences[1-side][from[1-side]:to[1-side]] {
			other[item] = true
		}
		for i := from[side]; i < to[side]; i++ {
			if item := sequences[side][i]; other[item] {
				items[side], indexes[side] = append(items[side], item), append(indexes[side], i)
			}
		}
	}
	var at [2]int
	next := from
	end := lcs.Diff{Start: len(items[oldSide])}
	for _, edit := range append(lcs.DiffLines(items[oldSide], items[newSide]), end) {
		for ; at[oldSide] < edit.Start; at[oldSide], at[newSide] = at[oldSide]+1, at[newSide]+1 {
			match := [2]int{indexes[oldSide][at[oldSide]], indexes[newSide][at[newSide]]}
			if next[oldSide] < match[oldSide] && next[newSide] < match[newSide] {
				common = alignBetween(sequences, next, match, common)
			}
			common, next = append(common, match), [2]int{match[oldSide] + 1, match[newSide] + 1}
		}
		at = [2]int{edit.End, edit.ReplEnd}
	}
	if next != from && next[oldSide] < to[oldSide] && next[newSide] < to[newSide] {
		return alignBetween(sequences, next, to, common)
	}
	return common
}
