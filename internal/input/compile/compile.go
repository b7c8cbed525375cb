// Package compile runs the user's shader compilers. What it is given may come from a stranger, so it
// runs only programs that it knows by name, with flags that it knows, and with no shell.
package compile

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spvdb/spvdb/internal/input/provenance"
)

// timeLimit is for one run of a compiler.
const timeLimit = 10 * time.Minute

// Toolbox finds each compiler once. It is not safe for concurrent use.
type Toolbox struct{ found map[*dialect]*compiler }

type compiler struct {
	*dialect
	program  string
	identity string // changes with its version
}

// Command is a compiler with its flags, for one source.
type Command struct {
	*compiler
	source string
	flags  []string
}

// Command takes a compiler's name, or none for the first on PATH that takes the source's language.
func (t *Toolbox) Command(ctx context.Context, name, source string, flags []string) (Command, error) {
	candidates := dialectsFor(source)
	if name != "" {
		named, err := dialectNamed(name)
		if err != nil {
			return Command{}, err
		}
		candidates = []*dialect{named}
	}
	var names []string
	for _, d := range candidates {
		c, err := t.find(ctx, d)
		if err != nil {
			return Command{}, err
		}
		if c != nil {
			flags, err = d.admit(flags)
			return Command{c, source, flags}, err
		}
		names = append(names, d.name)
	}
	return Command{}, fmt.Errorf("%s needs %s, and there is none on PATH; %s comes with %s",
		source, strings.Join(names, " or "), names[0], candidates[0].from)
}

// find returns nil if the compiler is not on PATH.
func (t *Toolbox) find(ctx context.Context, d *dialect) (*compiler, error) {
	if c, asked := t.found[d]; asked {
		return c, nil
	}
	if t.found == nil {
		t.found = map[*dialect]*compiler{}
	}
	t.found[d] = nil
	for _, name := range d.programs {
		program, err := exec.LookPath(name) // refuses one in the working directory
		if err != nil || isBatchFile(program) {
			continue
		}
		info, err := os.Stat(program)
		if err != nil {
			return nil, err
		}
		version, err := exec.CommandContext(ctx, program, d.version).CombinedOutput()
		if err != nil {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s %s failed: %w: %s", program, d.version, err, strings.TrimSpace(string(version))))
		}
		t.found[d] = &compiler{d, program, fmt.Sprintf("%s %d %s", d.name, info.Size(), version)}
		break
	}
	return t.found[d], nil
}

// isBatchFile reports whether Windows would give a program's arguments to its shell.
func isBatchFile(program string) bool {
	return slices.Contains([]string{".bat", ".cmd"}, strings.ToLower(filepath.Ext(program)))
}

// With returns the command for one variant.
func (c Command) With(defines provenance.Defines) Command {
	c.flags = slices.Clone(c.flags)
	for _, name := range slices.Sorted(maps.Keys(defines)) {
		c.flags = append(c.flags, "-D"+name+"="+defines[name])
	}
	return c
}

// Key stands for all that decides the module, but for the content of files.
func (c Command) Key() string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q", c.identity, c.arguments(c.call("")))))
}

func (c Command) call(module string) call {
	source := c.source
	if !filepath.IsAbs(source) && !plainWord().MatchString(source[:1]) && source[0] != '.' {
		source = "./" + source // or it could pass for a flag, or a file of flags
	}
	return call{source: source, flags: c.flags, module: module, depfile: module + ".d"}
}

// Outcome is what a run gave.
type Outcome struct {
	Size     int64 // of the module; 0 if it failed, and then one of the messages is an error
	Messages []Message
	Read     []string // the files that it says it read, if it does
}

// Run compiles in the folder dir, to the file module. That a source does not compile is no error.
func (c Command) Run(ctx context.Context, dir, module string, includes Includes) (Outcome, error) {
	call := c.call(module)
	output, err := c.execute(ctx, dir, c.arguments(call))
	if err == nil && c.listing != nil && includes.Computed {
		_, err = c.execute(ctx, dir, c.listing(call))
	}
	if _, failed := errors.AsType[*exec.ExitError](err); ctx.Err() != nil || err != nil && !failed {
		return Outcome{}, cmp.Or(ctx.Err(), err)
	}
	o := Outcome{Messages: parseMessages(output, c.source)}
	if info, statErr := os.Stat(module); err == nil && statErr == nil && info.Size() > 0 {
		rule, _ := os.ReadFile(call.depfile) // not every compiler writes one
		o.Size, o.Read = info.Size(), prerequisites(string(rule))
	} else if !slices.ContainsFunc(o.Messages, Message.IsError) {
		o.Messages = append(o.Messages, unexplained(c.source, c.name, output, err))
	}
	return o, nil
}

func (c Command) execute(ctx context.Context, dir string, arguments []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.program, arguments...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	output, err := cmd.CombinedOutput()
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		output = fmt.Appendf(output, "\nerror: %s was stopped after %s\n", c.name, timeLimit)
	}
	return string(output), err
}
