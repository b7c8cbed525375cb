package diff

import "strings"

// Rename is a file that moved. The other lists have it under its new path.
type Rename struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// likenesses are the signs that two files are one, surest first. Each gives a key, which counts
// only if no other file of either build has it.
var likenesses = []func(f *file) string{
	func(f *file) string { return f.sha256 },
	func(f *file) string { return f.codeHash },
	func(f *file) string { return f.codeHash + pathEnd(f.Path, 1) },
	func(f *file) string { return pathEnd(f.Path, 1) },
	func(f *file) string { return pathEnd(f.Path, 2) },
	func(f *file) string { return pathEnd(f.Path, 3) },
}

func pathEnd(path string, names int) string {
	parts := strings.Split(path, "/")
	return strings.Join(parts[max(len(parts)-names, 0):], "/")
}

// followRenames moves each renamed file of the old build to its new path, and returns the old paths by the new.
func (b builds) followRenames() map[string]string {
	oldPaths := map[string]string{}
	for _, keyOf := range likenesses {
		gone := b.loneFiles(0, keyOf)
		if gone == nil {
			break
		}
		arrived := b.loneFiles(1, keyOf)
		if arrived == nil {
			break
		}
		for key, from := range gone {
			to, found := arrived[key]
			if found && alikeInSize(b[0][from], b[1][to]) {
				b.move(from, to)
				oldPaths[to] = from
			}
		}
	}
	return oldPaths
}

// pairOnlyFiles takes two builds of one file each as the same file.
func (b builds) pairOnlyFiles() {
	for from := range b[0] {
		for to := range b[1] {
			if len(b[0]) == 1 && len(b[1]) == 1 {
				b.move(from, to)
			}
			return
		}
	}
}

func (b builds) move(from, to string) {
	moved := b[0][from]
	delete(b[0], from)
	b[0][to] = moved
}

// loneFiles returns, by key, the paths that only one build has and whose key is theirs alone in it.
// It returns nil if the other build has every path, whatever the key.
func (b builds) loneFiles(side int, keyOf func(*file) string) map[string]string {
	lone := map[string]string{}
	for path, f := range b[side] {
		if b[1-side][path] == nil && f.module != 0 {
			lone[keyOf(f)] = path
		}
	}
	if len(lone) == 0 {
		return nil
	}
	for path, f := range b[side] {
		key := keyOf(f)
		if lone[key] != path {
			delete(lone, key)
		}
	}
	return lone
}

func alikeInSize(a, b *file) bool {
	return a.instructions <= 2*b.instructions && b.instructions <= 2*a.instructions
}
