package ledger

import (
	"cmp"
	"hash/fnv"
	"path"
	"slices"

	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// The roots of a series share the rows that they have in common, as package catalog describes.
// Which series a root joins decides only how much room it takes.

const lastStep = 1<<catalog.SeriesBits - 1

func (r Root) series() int64 { return r.ID >> catalog.SeriesBits }

// salted turns a stamp into its stored form, and back. Builds in different folders may share an input's row,
// and its one stamp must then match no file but that in the folder where it was taken.
func (r Root) salted(stamp int64) int64 {
	if stamp == 0 {
		return 0
	}
	return stamp ^ r.salt()
}

// salt is even, and a stamp is odd.
func (r Root) salt() int64 {
	hash := fnv.New64a()
	hash.Write([]byte(r.Name))
	return int64(hash.Sum64() << 1)
}

// neighbours are the roots on either side of one in its series. 0 is none.
type neighbours struct{ Before, After int64 }

func (e *Editor) neighboursOf(root Root) (n neighbours, err error) {
	n, known := e.neighbours[root.ID]
	if known {
		return n, nil
	}
	const query = `SELECT coalesce((SELECT max(root_id) FROM _roots WHERE root_id < ?1 AND root_id >= ?1 & ~?2), 0) AS before,
		coalesce((SELECT min(root_id) FROM _roots WHERE root_id > ?1 AND root_id <= ?1 | ?2), 0) AS after`
	if n, err = sqlite.Get[neighbours](e.conn, query, root.ID, int64(lastStep)); err == nil {
		e.neighbours[root.ID] = n
	}
	return n, err
}

// addRoot gives a root its id. has reports whether it is going to hold a path.
func (e *Editor) addRoot(root *Root, all []Root, has func(within string) bool) error {
	root.ID = 1
	for _, other := range all {
		root.ID = max(root.ID, (other.series()+1)<<catalog.SeriesBits+1)
	}
	before, err := e.forerunner(*root, all, has)
	if err != nil {
		return err
	}
	if before.ID != 0 {
		root.ID = before.ID + 1
	}
	clear(e.neighbours)
	err = e.conn.Exec(`INSERT INTO _roots (root_id, label, root, name) VALUES (?, ?, ?, ?)`,
		root.ID, relation.TextValue(root.Label), blob(root.Name), safetext.Valid(root.Name))
	if err != nil || before.ID == 0 {
		return err
	}
	return catalog.FitFilesView(e.conn)
}

// dropRoot takes a root that holds no row.
func (e *Editor) dropRoot(root Root) error {
	clear(e.neighbours)
	if err := e.conn.Exec(`DELETE FROM _roots WHERE root_id = ?`, root.ID); err != nil {
		return err
	}
	return catalog.FitFilesView(e.conn)
}

// forerunner returns the root of another build that a new one is most like, if that ends its series.
// Where another has followed it, as one platform may another, the new root starts a series of its own.
func (e *Editor) forerunner(root Root, all []Root, has func(string) bool) (Root, error) {
	others := slices.DeleteFunc(slices.Clone(all), func(other Root) bool { return other.Label == root.Label })
	if len(others) == 0 {
		return Root{}, nil
	}
	if err := e.sortNewestFirst(others); err != nil {
		return Root{}, err
	}
	ends := map[int64]int64{}
	for _, other := range all {
		ends[other.series()] = max(ends[other.series()], other.ID)
	}
	candidates := slices.DeleteFunc(namedLike(root, others), func(c Root) bool { return ends[c.series()] != c.ID || c.ID&lastStep == lastStep })
	const mostTried = 8
	for _, candidate := range candidates[:min(len(candidates), mostTried)] {
		samples, err := e.samplesOf(candidate)
		if err != nil {
			return Root{}, err
		}
		if candidate.Name == root.Name || slices.ContainsFunc(samples, func(s storedInput) bool { return has(s.Path) }) {
			return candidate, nil
		}
	}
	return Root{}, nil
}

// namedLike returns the others that have a root's name, or else its last element, or else all of them.
func namedLike(root Root, others []Root) []Root {
	for _, part := range []func(string) string{path.Clean, path.Base} {
		alike := slices.DeleteFunc(slices.Clone(others), func(other Root) bool { return part(other.Name) != part(root.Name) })
		if len(alike) > 0 {
			return alike
		}
	}
	return others
}

// ordinals returns each build's, by label.
func (l *Ledger) ordinals() (map[string]int64, error) {
	builds, err := l.Builds()
	ordinals := make(map[string]int64, len(builds))
	for _, b := range builds {
		ordinals[b.Label] = b.Ordinal
	}
	return ordinals, err
}

func (l *Ledger) sortNewestFirst(roots []Root) error {
	if len(roots) < 2 {
		return nil
	}
	ordinals, err := l.ordinals()
	slices.SortFunc(roots, func(a, b Root) int {
		return cmp.Or(cmp.Compare(ordinals[b.Label], ordinals[a.Label]), cmp.Compare(b.ID, a.ID))
	})
	return err
}
