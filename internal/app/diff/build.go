package diff

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// The sides of a diff, which index every array of two.
const (
	oldSide = iota
	newSide
)

var sideNames = [2]string{"old", "new"}

type file struct {
	provenance.File
	module           int64
	instructions     int64 // in functions
	size             int64 // declarations included
	sha256, codeHash string
	failure          string

	twin *file // what it is compared with in the other build, if anything
}

// build is one side of a diff.
type build struct {
	corpus.Corpus
	files  []*file
	labels map[string]bool
	roots  map[string]string // the folder of each
}

func readBuild(db corpus.Corpus) (b build, err error) {
	b = build{Corpus: db, labels: map[string]bool{}, roots: map[string]string{}}
	if err := db.RequireComplete(); err != nil {
		return b, err
	}
	// Twenty bytes of each hash tell modules apart, in less room.
	var next file
	listing := corpus.Listing{
		With: "main.modules", // the files are of one build already, so the view would only ask again for each
		Columns: `coalesce(body_instruction_count, 0), coalesce(code_instruction_count, 0), coalesce(unhex(substr(sha256, 1, 40)), ''),
			coalesce(unhex(substr(code_hash, 1, 40)), ''), coalesce(error, reflection_error, '')`,
		Into: []any{&next.instructions, &next.size, &next.sha256, &next.codeHash, &next.failure},
	}
	err = db.EachFile(listing, func(f provenance.File, moduleID int64) error {
		if len(b.files) == 0 || f.Label != next.Label || f.Root != next.Root {
			b.labels[f.Label], b.roots[f.Root] = true, db.RootDir(f.Root)
		}
		next.File, next.module = f, moduleID
		b.files = append(b.files, new(next))
		return nil
	})
	return b, err
}

// onDisk returns a file with its folder in place of its root's name, which only its own database understands.
func (b *build) onDisk(f *file) provenance.File {
	return provenance.File{Root: b.roots[f.Root], Path: f.Path}
}

// moduleIDs returns each module once.
func (b *build) moduleIDs() []int64 {
	ids := make([]int64, 0, len(b.files))
	for _, f := range b.files {
		if f.module != 0 {
			ids = append(ids, f.module)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// builds holds the old build and the new.
type builds [2]build

// inBoth works on the two sides at once. If both fail, the error is the old one's.
func inBoth(work func(side int) error) error {
	newErr := make(chan error)
	go func() { newErr <- work(newSide) }()
	oldErr := work(oldSide)
	return cmp.Or(oldErr, <-newErr)
}
