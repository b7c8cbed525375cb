package auditreport

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"` // the schema requires it; every finding is a failure
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`

	taken uniqueNames
}

type junitDocument struct {
	XMLName  xml.Name     `xml:"testsuites"`
	Name     string       `xml:"name,attr"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Suites   []junitSuite `xml:"testsuite"`
}

// uniqueNames numbers repeats, as a test view keeps only one case of a name.
type uniqueNames map[string]bool

func (taken uniqueNames) take(text string) string {
	name := safetext.Line(text)
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s (%d)", safetext.Line(text), n)
	}
	taken[name] = true
	return name
}

// writeJUnit writes a suite for each target, and one for what holds on all, with a case for each problem.
func writeJUnit(w io.Writer, r *verdict.Result, o Options) error {
	document := junitDocument{Name: o.Command}
	groups := r.Groups()
	suiteNames := uniqueNames{}
	for _, target := range append(slices.Clone(r.Targets), "") {
		suite := newSuite(suiteNames.take(cmp.Or(target, "every target")), r)
		for _, g := range groups {
			if g.Profile == target {
				suite.addGroup(r, g)
			}
		}
		if target == "" && len(r.Fixed) > 0 {
			suite.addFixed(r)
		}
		if suite.Failures == 0 {
			suite.add(render.Count(r.Modules, "module")+" checked", nil, "")
		}
		document.Tests += suite.Tests
		document.Failures += suite.Failures
		document.Suites = append(document.Suites, suite)
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func newSuite(name string, r *verdict.Result) junitSuite {
	return junitSuite{Name: name, taken: uniqueNames{}, Properties: []junitProperty{
		{"targets", safetext.Line(strings.Join(r.Targets, ", "))},
		{"modules", strconv.Itoa(r.Modules)},
		{"files", strconv.Itoa(r.Files)},
		{"skipped", strconv.Itoa(r.Skipped)},
	}}
}

func (s *junitSuite) add(name string, failure *junitFailure, details string) {
	added := junitCase{Name: s.taken.take(name), Class: s.Name, Output: details}
	if failure != nil {
		failure.Text = details
		added.Failure, added.Output = failure, ""
		s.Failures++
	}
	s.Tests++
	s.Cases = append(s.Cases, added)
}

func (s *junitSuite) addGroup(r *verdict.Result, g *verdict.Group) {
	var details strings.Builder
	if r.IsHazard(g.Rule) {
		for _, line := range r.BySourceLine(g.Findings) {
			newPrinter(&details).hazard(r, line, true)
		}
	} else {
		newPrinter(&details).group(r, g, len(g.Findings), true)
	}
	if g.Severity == finding.Warning && !r.WarningsFail {
		s.add(Title(g)+" (warning)", nil, details.String())
		return
	}
	message := strings.TrimSuffix(render.Count(g.Files, "file")+": "+g.Lack(), ": ")
	s.add(Title(g), &junitFailure{Message: safetext.Line(message), Type: safetext.Line(g.Rule)}, details.String())
}

func (s *junitSuite) addFixed(r *verdict.Result) {
	var details strings.Builder
	newPrinter(&details).fixed(r, true)
	var failure *junitFailure
	if r.FixedFails {
		failure = &junitFailure{Message: render.Count(len(r.Fixed), "line") + " no longer needed", Type: "baseline"}
	}
	s.add("fixed lines of the baseline", failure, details.String())
}
