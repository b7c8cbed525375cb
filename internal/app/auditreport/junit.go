package auditreport

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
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
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

// JUnit writes a suite for each target, and one for what holds on all, with a case for each cause.
func JUnit(w io.Writer, r *verdict.Result) error {
	var document struct {
		XMLName  xml.Name     `xml:"testsuites"`
		Name     string       `xml:"name,attr"`
		Tests    int          `xml:"tests,attr"`
		Failures int          `xml:"failures,attr"`
		Suites   []junitSuite `xml:"testsuite"`
	}
	document.Name = "spvdb audit"
	groups := r.Groups()
	for _, target := range append(slices.Clone(r.Targets), "") {
		suite := junitSuite{Name: safetext.Line(cmp.Or(target, "every target")), Properties: []junitProperty{
			{"targets", safetext.Line(strings.Join(r.Targets, ", "))}, {"modules", strconv.Itoa(r.Modules)}, {"files", strconv.Itoa(r.Files)},
		}}
		for _, g := range groups {
			if g.Profile == target {
				suite.add(g)
			}
		}
		if suite.Failures == 0 {
			suite.Cases = append(suite.Cases, junitCase{Name: render.Count(r.Modules, "module") + " checked", Class: suite.Name})
		}
		suite.Tests = len(suite.Cases)
		document.Tests, document.Failures, document.Suites = document.Tests+suite.Tests, document.Failures+suite.Failures, append(document.Suites, suite)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func (s *junitSuite) add(g *verdict.Group) {
	var details strings.Builder
	writeGroup(&details, g, true)
	c := junitCase{Name: safetext.Line(Title(g)), Class: s.Name}
	if g.Severity == verdict.Error {
		c.Failure = &junitFailure{safetext.Line(strings.TrimSuffix(render.Count(g.Files, "file")+": "+g.Remedy(), ": ")), safetext.Line(g.Rule), details.String()}
		s.Failures++
	} else {
		c.Output = details.String()
	}
	s.Cases = append(s.Cases, c)
}
