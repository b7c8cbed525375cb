//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"
)

// pageRows time requests to a server that has shown its overview, and so has audited the corpus.
func (b *bench) pageRows() []row {
	shader := "shader?path=" + url.QueryEscape(b.files[len(b.files)/2])
	return []row{
		b.pageRow("`serve`: a page of the list", "shaders"),
		b.pageRow("`serve`: a page of the list, by stage and capability", "shaders?stage=Fragment&capability=Float64"),
		b.pageRow("`serve`: a page of the list, by part of a path", "shaders?q=texture&page=2"),
		b.pageRow("`serve`: a page of the list, failing a target", "shaders?target=android-2022"),
		b.pageRow("`serve`: a shader's code", shader),
		b.pageRow("`serve`: a shader's flow graph", shader+"&tab=flow"),
	}
}

func (b *bench) pageRow(name, page string) row {
	var s server
	run := func(p *program) cost {
		if s.cmd == nil {
			b.note(s.start(p))
		}
		if b.err != nil {
			return cost{}
		}
		start := time.Now()
		b.note(s.get(page))
		elapsed := time.Since(start)
		peak, err := s.peak()
		b.note(err)
		return cost{elapsed, peak}
	}
	return row{name: name, sweepBar: 1000, databases: []string{full}, run: run, after: func() { b.note(s.stop()) }}
}

type server struct {
	cmd  *exec.Cmd
	home string
}

func (s *server) start(p *program) error {
	cmd := exec.CommandContext(p.bench.ctx, p.executable, "serve", "--port", "0", "--profile", "android-2022", "--db", p.path(full))
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	if s.cmd, s.home = cmd, strings.TrimSpace(line); err != nil {
		return fmt.Errorf("%v: %w", cmd, err)
	}
	return s.get("")
}

func (s *server) get(page string) error {
	response, err := http.Get(s.home + page)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s%s: %s", s.home, page, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

func (s *server) peak() (bytes int64, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(rest, &bytes)
	return bytes << 10, err
}

func (s *server) stop() error {
	if s.cmd == nil {
		return nil
	}
	return errors.Join(s.cmd.Process.Signal(os.Interrupt), s.cmd.Wait())
}
