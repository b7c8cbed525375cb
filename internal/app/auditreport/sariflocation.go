package auditreport

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spvdb/spvdb/internal/verdict"
)

type sarifLocation struct {
	ID       int `json:"id,omitempty"`
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
	Message sarifText `json:"message,omitzero"`
}

// sarifLocationOf gives a binary file line 1, as code scanning shows nothing without a line.
func (l locator) sarifLocationOf(at location) (s sarifLocation) {
	uri := url.URL{Path: at.file}
	if !filepath.IsLocal(at.file) { // a relative reference cannot leave the repository
		uri = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(l.absolute(at.file)), "/")}
	}
	s.Physical.Artifact.URI = uri.String()
	s.Physical.Region.StartLine = max(at.line, 1)
	return s
}

func (l locator) locate(line verdict.LineFinding) (primary, related []sarifLocation) {
	relate := func(at location, text string) {
		added := l.sarifLocationOf(at)
		added.ID, added.Message = len(related)+1, sarifMessage(text)
		related = append(related, added)
	}
	for _, f := range line.Origins() {
		if origin, found := l.source(f, f.Origin.Place); found {
			relate(origin, f.Origin.Text)
		}
	}
	at := l.primary(line.Finding)
	if at.line != 0 {
		relate(l.file(line.Finding), "the compiled module")
	}
	return []sarifLocation{l.sarifLocationOf(at)}, related
}
