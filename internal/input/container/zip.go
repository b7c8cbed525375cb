package container

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"

	"github.com/klauspost/compress/zstd"
)

// zipArchive also covers .apk, .aab, .jar and .pk3.
type zipArchive struct{}

func (zipArchive) name() string { return "zip" }

func (zipArchive) matches(e *entry) bool {
	return e.startsWith("PK\x03\x04", "PK\x05\x06", "PK\x07\x08")
}

func (z zipArchive) read(f *finder, e *entry) error {
	return withRandomAccess(e, func(file *io.SectionReader) error {
		archive, err := zip.NewReader(file, file.Size())
		if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are never used as paths on disk
			return err
		}
		archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
		for i := 0; i < len(archive.File) && f.halted() == nil; i++ {
			if member := archive.File[i]; !member.Mode().IsDir() {
				z.readMember(f, f.child(e, z, memberName(member.Name)), member)
			}
		}
		return f.halted()
	})
}

func (zipArchive) readMember(f *finder, e *entry, member *zip.File) {
	const encrypted = 1
	switch {
	case member.Mode()&fs.ModeSymlink != 0:
		f.emit(e, Found{Skipped: Link})
		return
	case member.Flags&encrypted != 0:
		f.fail(e, errors.New("encrypted, so it cannot be checked"))
		return
	}
	content, err := member.Open()
	if err != nil {
		f.fail(e, err)
		return
	}
	defer content.Close()
	e.rest, e.size = expanding{content, f}, int64(member.UncompressedSize64)
	f.examine(e)
}
