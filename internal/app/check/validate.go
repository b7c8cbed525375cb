package check

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
	spv "github.com/spvdb/spvdb/spvparse"
)

// validator is the path of the user's spirv-val.
type validator string

func findValidator() (validator, error) {
	path, err := exec.LookPath("spirv-val")
	if err != nil {
		return "", errors.New("validating needs spirv-val on PATH; it is in the Vulkan SDK, and in the package spirv-tools")
	}
	return validator(path), nil
}

// checkValidity runs the validator once for each distinct module, on all cores.
func (c *Check) checkValidity(ctx context.Context, db corpus.Corpus, run *verdict.Run) error {
	if c.validator == "" {
		return nil
	}
	type validity = scan.Result[int64, []verdict.Complaint]
	faulty := map[int64]validity{}
	work := func(u *analysis.Unit) ([]verdict.Complaint, error) { return c.validator.validate(ctx, u) }
	for result, err := range (scan.Scan[int64, []verdict.Complaint]{Work: work, Release: true}).All(ctx, db.Modules()) {
		if err != nil {
			return err
		}
		if broken, is := errors.AsType[brokenValidator](result.Err); is {
			return errors.Join(ctx.Err(), broken)
		}
		if result.Err != nil || result.Value != nil {
			faulty[result.Key] = result
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return db.EachFile(corpus.Listing{}, func(f provenance.File, moduleID int64) error {
		result := faulty[moduleID]
		if result.Err != nil {
			run.File(f).Unreadable("cannot be validated: " + result.Err.Error())
		}
		for _, complaint := range result.Value {
			run.File(f).Invalid(complaint)
		}
		return nil
	})
}

// brokenValidator is a failure that says nothing of the module.
type brokenValidator struct{ error }

// vulkanFlags allow what some device allows. Whether the targets do is for the device rules to say.
var vulkanFlags = []string{"--target-env", "vulkan1.3", "--scalar-block-layout", "--workgroup-scalar-block-layout"}

// allowingFlag is how a complaint says that a feature would make it lawful. Older validators lack these flags.
var allowingFlag = pattern.Lazy(`use the (--allow-[\w-]+) command line flag`)

func (v validator) validate(ctx context.Context, u *analysis.Unit) ([]verdict.Complaint, error) {
	m, err := u.Reflection()
	if err != nil {
		return nil, err
	}
	var flags []string
	if !slices.Contains(m.Capabilities, spv.CapabilityKernel) && !slices.Contains(m.Capabilities, spv.CapabilityLinkage) {
		flags = vulkanFlags
	}
	module, _ := binary.Append(nil, binary.NativeEndian, u.Words()) // it misreads the strings of a byte-swapped one
	for {
		said, err := v.run(ctx, module, flags)
		if err != nil {
			return nil, err
		}
		allowing := allowingFlag().FindStringSubmatch(said)
		if allowing == nil || slices.Contains(flags, allowing[1]) {
			return complaintsIn(said, u), nil
		}
		flags = slices.Concat(flags, allowing[1:])
	}
}

var complaintStart = pattern.Lazy(`(?m)^(error|warning): (?:line (\d+): )?(?:\[(VUID-[^\]]+)\] ?)?`)

// run returns what the validator says, which holds an error if it rejects the module.
func (v validator) run(ctx context.Context, module []byte, flags []string) (string, error) {
	const limit = 5 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, string(v), slices.Concat(flags, []string{"-"})...)
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(module), time.Second
	output, err := cmd.CombinedOutput()
	said := safetext.Valid(string(output))
	exit, hasEnded := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, hasEnded && exit.Exited() && strings.Contains("\n"+said, "\nerror: line "):
		return said, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", fmt.Errorf("spirv-val gave no answer in %v", limit)
	case hasEnded && !exit.Exited():
		return "", fmt.Errorf("spirv-val ended with %w", err)
	}
	const most = 200
	return "", brokenValidator{fmt.Errorf("%s does not work: %s", v, render.Join(": ", err.Error(), render.Shorten(oneLine(said), most)))}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// numbering is what edits elsewhere in a module change in a complaint: its ids and their names.
var numbering = pattern.Lazy(`\[%[^\]]*\]|%\w+|\d+`)

func complaintsIn(said string, u *analysis.Unit) (complaints []verdict.Complaint) {
	const most = 600
	texts := complaintStart().Split(said, -1)[1:]
	for i, start := range complaintStart().FindAllStringSubmatch(said, -1) {
		c := verdict.Complaint{Severity: finding.Severity(start[1]), VUID: start[3]}
		message, _, _ := strings.Cut(texts[i], "\n")
		c.Site.Detail, c.Site.Identity = render.Shorten(oneLine(texts[i]), most), numbering().ReplaceAllString(oneLine(message), "")
		if line, _ := strconv.Atoi(start[2]); line > 0 && line <= len(u.Instructions) {
			c.Opcode, c.Site.Place = u.Instructions[line-1].Opcode.String(), placeOf(u, line-1)
		}
		complaints = append(complaints, c)
	}
	return complaints
}

func placeOf(u *analysis.Unit, position int) finding.Place {
	place := finding.Place{Position: maybe.Number(position)}
	if places, err := u.Source(); err == nil {
		line := places.At(position)
		place.SourceFile, place.SourceLine = strings.Clone(line.File), line.Line
	}
	return place
}
