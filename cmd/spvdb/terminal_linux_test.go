package main

import (
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// terminal is the program on a screen of 60 columns.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	keys   *os.File
	output chan string
	unread string
}

func onTerminal(t *testing.T, db dbtest.DB, args ...string) *terminal {
	s := &terminal{t: t, cmd: exec.CommandContext(t.Context(), "spvdb", append(args, "--db", db.Path)...), output: make(chan string, 1000)}
	s.cmd.Env = append(os.Environ(), "TERM=xterm", "XDG_CACHE_HOME="+db.Beside("cache"))
	var err error
	s.keys, err = pty.StartWithSize(s.cmd, &pty.Winsize{Rows: 24, Cols: 60})
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.keys.Close() })
	go func() {
		defer close(s.output)
		buffer := make([]byte, 4096)
		for n, err := s.keys.Read(buffer); err == nil; n, err = s.keys.Read(buffer) {
			s.output <- string(buffer[:n])
		}
	}()
	return s
}

// press types keys, and waits until the screen shows the pattern.
func (s *terminal) press(keys, pattern string) {
	s.t.Helper()
	_, err := s.keys.WriteString(keys)
	require.NoError(s.t, err)
	for wanted := regexp.MustCompile("(?s)" + pattern); !wanted.MatchString(s.unread); {
		select {
		case text, open := <-s.output:
			require.True(s.t, open, "it ended without %q:\n%s", pattern, s.unread)
			s.unread += text
		case <-time.After(time.Minute):
			s.t.Fatalf("no %q:\n%s", pattern, s.unread)
		}
	}
	s.unread = ""
}

// endless gives one row, and never another.
const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n WHERE i = 1;"

func TestShell(t *testing.T) {
	db := dbtest.OfFolder(t, spvtest.Repo("testdata/shaders"), true)
	s := onTerminal(t, db, "shell")
	s.press("", "spvdb> ")
	s.press("SELECT max(end_o\t) + 1\r", `\.\.\.> `)
	s.press("FROM push_c\t;\r", `-\s+101\s+spvdb> `)
	s.press("SELECT 'stop' || 'ping'; "+endless+"\r", "stopping")
	s.press("\x03", "interrupted.*spvdb> ")
	s.press("@opcode name=OpKill\r", `mesh\.frag\.spv.*spvdb> `)
	s.press("\x04", "")
	require.NoError(t, s.cmd.Wait())

	s = onTerminal(t, db, "shell")
	s.press("", "spvdb> ")
	s.press("\x1b[A\x1b[A\x1b[A\r", `-\s+101\s+spvdb> `)
}

func TestAQueryStopsOnCtrlC(t *testing.T) {
	s := onTerminal(t, dbtest.OfModule(t, spvtest.Compute()), "query", "SELECT 'started';"+endless)
	s.press("", "-\r\nstarted")
	s.press("\x03", "interrupted")
	assert.Equal(t, exitFailed, statusOf(s.cmd.Wait()))
}

func TestATerminalGetsAProgressBarAndATableThatFits(t *testing.T) {
	db := dbtest.New(t)
	s := onTerminal(t, db, "ingest", spvtest.Repo("testdata/shaders"))
	s.press("", `%.*\d+/\d+.*10 files`)
	require.NoError(t, s.cmd.Wait())
	onTerminal(t, db, "query", "SELECT sha256 FROM modules").press("", `\n[0-9a-f]{59}…`)
}

func TestASlowQueryShowsProgressAndAQuickOneDoesNot(t *testing.T) {
	t.Parallel()
	db := dbtest.OfFolder(t, spvtest.Repo("testdata/shaders"), true)
	s := onTerminal(t, db, "query", "SELECT count(*) FROM operands;"+endless)
	s.press("", `running, 10 modules decoded`)
	s.press("\x03", `\r *\r(\^C)?spvdb: interrupted`)
	assert.Equal(t, exitFailed, statusOf(s.cmd.Wait()))
	onTerminal(t, db, "query", "SELECT 7 AS n").press("", `^n\r\n-\r\n7\r\n$`)
}
