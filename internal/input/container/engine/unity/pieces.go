package unity

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// Pieces is a file that an Android build has cut into NAME.split0, NAME.split1 and so on. The first stands for all.
type Pieces struct{}

const pieceExtension = ".split"

func parsePiece(name string) (whole string, number int, ok bool) {
	extension := path.Ext(name)
	digits, isPiece := strings.CutPrefix(extension, pieceExtension)
	if !isPiece {
		return "", 0, false
	}
	number, err := strconv.Atoi(digits)
	whole = strings.TrimSuffix(name, extension)
	return whole, number, err == nil && number >= 0 && pieceName(whole, number) == name
}

func pieceName(whole string, number int) string { return whole + pieceExtension + strconv.Itoa(number) }

func isMedia(name string) bool { return unpack.HasExtension(name, ".ress", ".resource") }

func (Pieces) Name() string { return container }

func (Pieces) IsPart(name string) bool {
	whole, _, ok := parsePiece(name)
	return ok && !isMedia(whole)
}

func (Pieces) Companions(name string, folder unpack.Folder) (names []string) {
	whole, number, _ := parsePiece(name)
	if number > 0 {
		return []string{pieceName(whole, 0), pieceName(whole, number-1)}
	}
	pieces, _ := openPieces(folder, whole) // reading reports the error
	for i := 1; i <= len(pieces); i++ {
		names = append(names, pieceName(whole, i))
	}
	return names
}

func (Pieces) Matches(e *unpack.Entry) bool {
	_, _, ok := parsePiece(e.Name)
	return ok
}

func (p Pieces) Read(f *unpack.Finder, e *unpack.Entry) error {
	whole, number, _ := parsePiece(e.Name)
	switch {
	case isMedia(whole):
		return nil
	case e.Folder == nil:
		return unpack.ErrNoFolder
	case number > 0:
		return checkLaterPiece(e, whole, number)
	}
	pieces, err := openPieces(e.Folder, whole)
	if err != nil {
		return err
	}
	sizes := make([]int64, len(pieces))
	for i, piece := range pieces {
		sizes[i] = piece.Size()
	}
	joined := *e
	joined.Name, joined.Folder = whole, nil
	joined.SetContent(unpack.Join(sizes, func(i int) (io.ReaderAt, error) { return pieces[i], nil }))
	if err := joined.ReadHead(); err != nil {
		return err
	}
	if size := statedSize(&joined); size > uint64(joined.Size) {
		return unpack.Unreadablef("the piece %s is missing, or an earlier one is cut off: they have %d of %d bytes; put all the pieces in one folder",
			pieceName(whole, len(pieces)), joined.Size, size)
	}
	return f.ReadAsIs(&joined)
}

// checkLaterPiece speaks up only if there is no first piece to do so, and then once for a run of pieces.
func checkLaterPiece(e *unpack.Entry, whole string, number int) error {
	for _, earlier := range []int{0, number - 1} {
		if _, err := e.Folder.Open(pieceName(whole, earlier)); err == nil {
			return nil
		}
	}
	if e.IsText() {
		return nil
	}
	return unpack.Unreadablef("the piece %s is missing; put all the pieces in one folder", pieceName(whole, 0))
}

// openPieces stops at the first that is not there.
func openPieces(folder unpack.Folder, whole string) (pieces []*io.SectionReader, err error) {
	for {
		piece, err := folder.Open(pieceName(whole, len(pieces)))
		if errors.Is(err, fs.ErrNotExist) {
			return pieces, nil
		} else if err != nil {
			return pieces, err
		}
		pieces = append(pieces, piece)
	}
}

// statedSize is 0 for a file that is not Unity's.
func statedSize(e *unpack.Entry) uint64 {
	if (Bundle{}).Matches(e) {
		return readBundleHeader(headCursor(e)).size
	}
	if (SerializedFile{}).Matches(e) {
		return readFileHeader(headCursor(e)).size
	}
	return 0
}
