// Command release builds the archives of spvdb, with checksums. Run it at the top of the checkout.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	version := flag.String("version", "", "such as v1.0.0")
	out := flag.String("out", "dist", "folder for the archives")
	targets := flag.String("targets", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64", "systems and architectures")
	flag.Parse()
	log.SetFlags(0)
	if *version == "" {
		log.Fatal("usage: go run ./internal/tools/release -version v1.0.0")
	}
	if err := release(*version, *out, strings.Split(*targets, ",")); err != nil {
		log.Fatal(err)
	}
}

func release(version, out string, targets []string) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		name, archive, err := build(version, target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		log.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o666)
}

// build returns an archive of one folder, which holds the programs, their licence and the manual.
func build(version, target string) (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "spvdb-release-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	system, architecture, _ := strings.Cut(target, "/")
	name = strings.Join([]string{"spvdb", version, system, architecture}, "_")
	dir := filepath.Join(stage, name)
	err = os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs"))
	for _, file := range []string{"README.md", "LICENSE"} {
		data, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(dir, file), data, 0o666))
	}
	if err != nil {
		return "", nil, err
	}
	compile := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+version, "-o", dir, "./cmd/spvdb")
	if system == "linux" {
		compile.Args = append(compile.Args, "./cmd/spvdb-gpu")
	}
	compile.Env, compile.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture), os.Stderr
	if err := compile.Run(); err != nil {
		return "", nil, err
	}
	extension, archive, err := pack(os.DirFS(stage), system)
	return name + extension, archive, err
}

func pack(files fs.FS, system string) (extension string, archive []byte, err error) {
	var data bytes.Buffer
	if system == "windows" {
		w := zip.NewWriter(&data)
		err = errors.Join(w.AddFS(files), w.Close())
		return ".zip", data.Bytes(), err
	}
	compressor := gzip.NewWriter(&data)
	w := tar.NewWriter(compressor)
	err = errors.Join(w.AddFS(files), w.Close(), compressor.Close())
	return ".tar.gz", data.Bytes(), err
}
