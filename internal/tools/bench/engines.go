//go:build linux

package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// A large file is media, with a shader of this many variants after each tenth.
const (
	shadersInGame    = 10
	variantsOfShader = 50
	mostForGame      = 256 * megabyte
)

// part is bytes that a file has several times over. A child's peak memory starts at that of this
// process, so no file is ever held whole.
type part struct {
	data  []byte
	times int
}

func (b *bench) writeParts(name string, parts []part) string {
	file, err := os.Create(b.path(name))
	if err != nil {
		b.note(err)
		return ""
	}
	out := bufio.NewWriter(file)
	for _, p := range parts {
		for range p.times {
			_, _ = out.Write(p.data) // the flush reports it
		}
	}
	b.note(errors.Join(out.Flush(), file.Close()))
	return file.Name()
}

// media shrinks by about a quarter in LZ4.
func media(size int) []byte {
	data, random := make([]byte, size), rand.NewChaCha8([32]byte{})
	for run := range slices.Chunk(data, 256) {
		_, _ = random.Read(run[:len(run)*3/4]) // it never fails
	}
	return data
}

// distinctStages differ from those of any other number by the version of their generator.
func distinctStages(number int) (stages [][]byte) {
	const generatorAt = 8
	for _, stage := range []string{"Vertex", "Fragment"} {
		module := spvtest.Shader(stage)
		binary.LittleEndian.PutUint16(module[generatorAt:], uint16(number))
		stages = append(stages, module)
	}
	return stages
}

func largeBundle(size int) []part {
	const blockBytes = 128 << 10
	var parts []part
	var blocks []packtest.UnityBlock
	var nodes []packtest.UnityNode
	add := func(content []byte, times int) {
		stored := packtest.LZ4Block(content)
		parts = append(parts, part{stored, times})
		blocks = append(blocks, slices.Repeat([]packtest.UnityBlock{{Size: len(content), Stored: len(stored)}}, times)...)
	}
	texture := media(blockBytes)
	times := size/shadersInGame/len(packtest.LZ4Block(texture)) + 1
	for i := range shadersInGame {
		var variants []packtest.UnityVariant
		for v := range variantsOfShader {
			variants = append(variants, packtest.UnityStages([]string{fmt.Sprint("K", v)}, distinctStages(i*variantsOfShader+v)...))
		}
		file := packtest.Unity6.File(packtest.Unity6.Shader(fmt.Sprint("Shader", i), variants...))
		add(texture, times)
		add(file, 1)
		nodes = append(nodes,
			packtest.UnityNode{Name: fmt.Sprint("level", i, ".resS"), Size: times * blockBytes},
			packtest.UnityNode{Name: fmt.Sprint("level", i), Size: len(file)})
	}
	before, _ := packtest.PlayerBundle.Around(blocks, nodes)
	return slices.Insert(parts, 0, part{before, 1})
}

func largeCapture(size int) []part {
	const byLZ4, pieceBytes, contents, vulkan = packtest.RenderDoc(2), 1 << 20, 3, 8
	var parts []part
	var stored, expanded int
	add := func(chunks []byte, times int) {
		pieces := byLZ4.Pieces(chunks, pieceBytes)
		parts, stored, expanded = append(parts, part{pieces, times}), stored+times*len(pieces), expanded+times*len(chunks)
	}
	buffer := packtest.RenderDocChunk(contents, nil, media(pieceBytes), nil)
	times := size/shadersInGame/len(byLZ4.Pieces(buffer, pieceBytes)) + 1
	for i := range shadersInGame {
		add(buffer, times)
		for v := range variantsOfShader {
			number := i*variantsOfShader + v
			for stage, module := range distinctStages(number) {
				add(packtest.RenderDocModule(0, 2*number+stage, nil, module), 1)
			}
		}
	}
	return slices.Insert(parts, 0, part{byLZ4.Start(vulkan, stored, expanded), 1})
}

// printGames times the ingest of a large bundle and a large capture beside cat, with the file in the page cache.
func (b *bench) printGames() {
	for _, game := range []struct {
		name, file string
		parts      func(int) []part
		timeBar    float64
	}{{"Unity bundle", "large.bundle", largeBundle, 2}, {"RenderDoc capture", "large.rdc", largeCapture, 0}} {
		name := fmt.Sprintf("%s of %d MB", game.name, b.gameSize)
		if b.gameSize == 0 || !b.wants(name) {
			continue
		}
		file := b.writeParts(game.file, game.parts(b.gameSize*megabyte))
		time.Sleep(settle)
		var reads, ingests []cost
		for range 3 {
			reads = append(reads, b.run("cat", file))
			b.ours.remove(none)
			ingests = append(ingests, b.run(b.ours.executable, "ingest", file, "--db", b.ours.path(none)))
		}
		b.ours.remove(none)
		b.note(os.RemoveAll(file))
		if b.err != nil {
			return
		}
		ingest, read := median(ingests), median(reads)
		printFigure(name+": peak MB", float64(ingest.peak)/megabyte, mostForGame/megabyte)
		if game.timeBar > 0 {
			printFigure(name+": times the time of `cat`", ingest.time.Seconds()/read.time.Seconds(), game.timeBar)
		}
		fmt.Printf("| %s: seconds | %.3g | | |\n", name, ingest.time.Seconds())
	}
}
