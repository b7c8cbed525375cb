//go:build linux

package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spvdb/spvdb/spvparse"
)

// settle is how long ingest distrusts the times of a file that was just written.
const settle = 2 * time.Second

const corpusFolder = "corpus"

// copyCorpus copies the modules of the corpus, made distinct from those of any other variant.
func (b *bench) copyCorpus(to string, variant uint16) (files []string, size int64) {
	if b.err != nil {
		return nil, 0
	}
	b.err = fs.WalkDir(os.DirFS(b.corpus), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return cmp.Or(err, os.MkdirAll(filepath.Join(b.path(to), path), 0o777))
		}
		data, err := os.ReadFile(filepath.Join(b.corpus, path))
		if err != nil || spvparse.ByteOrder(data) == nil {
			return err
		}
		files, size = append(files, path), size+int64(len(data))
		return os.WriteFile(filepath.Join(b.path(to), path), vary(data, variant), 0o666)
	})
	syscall.Sync()
	if b.err == nil && len(files) == 0 {
		b.err = errors.New(b.corpus + " holds no module")
	}
	return files, size
}

// warm reads a folder into the system's cache, and returns its path.
func (b *bench) warm(name string) string {
	b.run("find", b.path(name), "-type", "f", "-exec", "cat", "{}", "+")
	return b.path(name)
}

// vary changes the version of the tool that wrote a module, which means nothing to its code.
func vary(module []byte, variant uint16) []byte {
	const generatorByte = 8
	order := spvparse.ByteOrder(module)
	order.PutUint32(module[generatorByte:], order.Uint32(module[generatorByte:])^uint32(variant)<<8)
	return module
}

// change rewrites n files spread over the corpus.
func (b *bench) change(n int) {
	b.changes++
	for i := 0; i < n && b.err == nil; i++ {
		file := b.files[(i*len(b.files)/n+int(b.changes))%len(b.files)]
		name := filepath.Join(b.path(corpusFolder), file)
		data, err := os.ReadFile(name)
		if err == nil {
			err = os.WriteFile(name, vary(data, b.changes), 0o666)
		}
		b.note(err)
	}
	time.Sleep(settle)
}
