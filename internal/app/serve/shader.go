package serve

import (
	"cmp"
	"database/sql/driver"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/app/web"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// shader is a row of files, or something else that has findings.
type shader struct {
	provenance.File
	ModuleID                  int64 // 0 if it has none
	SHA256, Compiler, Version string
	Stages, Capabilities      []string
	Bytes                     int64
	Instructions              int
	Error                     string
}

type shaderView struct {
	*shader
	Namesakes []*shader // in place of all else, if the address fits several files
	Tab       string
	Notes     []note
	IsAudited bool
	Failure   string // of the tab

	Code     codeView
	Flow     flowView
	Layout   []*table
	Findings paged[note]
	Variants variantsView
	History  historyView
}

type note struct {
	web.Note
	Problem, Advice string
	IsListed        bool // the list of shaders can be filtered by its problem
}

func shaderPage(v *visit) (page shaderView, err error) {
	findings := v.auditIfAny()
	found, err := v.findShaders(findings)
	if err != nil {
		return page, err
	}
	if page.shader = found[0]; len(found) > 1 {
		page.Namesakes = found
		return page, nil
	}
	page.Tab = cmp.Or(v.Param("tab"), "code")
	var unit *analysis.Unit
	if page.ModuleID != 0 {
		if unit, err = decode(v.db, page.ModuleID); err != nil {
			return page, err
		}
	} else if page.Tab != "history" {
		page.Tab = "findings"
	}
	if page.IsAudited = findings != nil; page.IsAudited {
		if page.Notes, err = v.notesOf(page.shader, unit, findings); err != nil {
			return page, err
		}
	}
	switch page.Tab {
	case "code":
		page.Code, err = v.codeOf(unit, page.Notes)
	case "flow":
		page.Flow, err = v.flowOf(page.shader, unit)
	case "layout":
		page.Layout, err = v.layoutOf(page.shader, unit)
	case "variants":
		page.Variants, err = v.variantsOf(page.shader)
	case "history":
		page.History, err = v.historyOf(page.shader)
	case "findings":
		page.Findings = pageOf(v, page.Notes, listPageSize)
	default:
		return page, notFound("a shader has no tab %s", page.Tab)
	}
	if err != nil {
		page.Failure = err.Error()
	}
	return page, nil
}

func decode(db corpus.Corpus, moduleID int64) (*analysis.Unit, error) {
	data, err := db.Content(moduleID)
	if err != nil {
		return nil, err
	}
	return analysis.Open(data)
}

// findShaders returns at least one. An address has a file's whole key, a name alone, or a module, for which any of its files will do.
func (v *visit) findShaders(findings *web.Findings) (found []*shader, err error) {
	file := provenance.File{Label: v.Param("label"), Root: v.Param("root"), Path: v.Param("path")}
	switch {
	case v.query.Has("path"):
		found, err = shadersAt(v.db, file, v.query.Has("root"))
	case v.query.Has("sha256"):
		found, err = shadersWhere(v.db, 1, `module_id = (SELECT module_id FROM modules WHERE sha256 = ?)`, v.Param("sha256"))
	default:
		found, err = shadersWhere(v.db, 1, `module_id = ?`, v.number("module_id").V)
	}
	hasFindings := func(p *web.Problem) bool { return len(p.In(&file)) > 0 }
	switch {
	case err != nil || found != nil:
		return found, err
	case v.query.Has("path") && findings != nil && slices.ContainsFunc(findings.Problems, hasFindings):
		return []*shader{{File: file}}, nil
	}
	return nil, notFound("%s has no shader %s", v.scope(), cmp.Or(file.String(), v.Param("sha256"), v.Param("module_id")))
}

func (v *visit) scope() string {
	if v.Build.Known {
		return "the build " + buildName(v.Build.V)
	}
	return v.Database
}

// shadersAt takes an empty label or root for any, unless the key is whole and there is such a file.
func shadersAt(db corpus.Corpus, file provenance.File, isWhole bool) ([]*shader, error) {
	const most = 200
	if isWhole {
		found, err := shadersWhere(db, 1, `path = ? AND root = ? AND coalesce(label, '') = ?`, file.Path, file.Root, file.Label)
		if err != nil || found != nil {
			return found, err
		}
	}
	const byPath = `path = ?1 AND ?2 IN ('', root) AND ?3 IN ('', label)`
	found, err := shadersWhere(db, most, byPath, file.Path, file.Root, file.Label)
	if err != nil || found != nil || isWhole {
		return found, err
	}
	return shadersWhere(db, most, `?1 IN (root || '/' || path, label || ':' || root || '/' || path, label || ':' || path)`, file.Path)
}

const shaderColumns = `coalesce(sha256, ''), coalesce(generator, ''), coalesce(spirv_version, ''),
	coalesce(module_size, 0), coalesce(instruction_count, 0), coalesce(error, ''), ` + stats.StageList + `, ` + stats.CapabilityList

func shadersWhere(db corpus.Corpus, most int, condition string, args ...driver.Value) (found []*shader, err error) {
	var next shader
	var stages, capabilities string
	split := func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) }
	listing := corpus.Listing{
		With: "modules", Columns: shaderColumns, Where: condition, Args: args, Sorted: true,
		Into: []any{&next.SHA256, &next.Compiler, &next.Version, &next.Bytes, &next.Instructions, &next.Error, &stages, &capabilities},
	}
	err = db.EachFile(listing, func(f provenance.File, moduleID int64) error {
		if len(found) < most {
			next.File, next.ModuleID, next.Stages, next.Capabilities = f, moduleID, split(stages), split(capabilities)
			found = append(found, new(next))
		}
		return nil
	})
	return found, err
}

// notesOf returns a file's findings. If the corpus is too large to have been linted, this one module is.
func (v *visit) notesOf(s *shader, unit *analysis.Unit, findings *web.Findings) (notes []note, err error) {
	problems := findings.Problems
	if unit != nil && !findings.LookedForHazards() {
		hazards, err := v.lintAlone(s, unit)
		if err != nil {
			return nil, err
		}
		problems = slices.Concat(problems, hazards)
	}
	fixOf := findings.Audit.Fixer()
	for i, p := range problems {
		for n := range p.Notes(p.In(&s.File)) {
			notes = append(notes, note{n, p.Name, render.Join(": ", n.Action(), fixOf(n.Finding)), i < len(findings.Problems)})
		}
	}
	return notes, nil
}

func (v *visit) lintAlone(s *shader, unit *analysis.Unit) ([]*web.Problem, error) {
	request, err := v.demands()
	if err != nil {
		return nil, err
	}
	c, err := request.PrepareLint()
	if err != nil {
		return nil, err
	}
	result, err := c.LintFile(v.db, s.File, s.ModuleID, unit)
	if err != nil {
		return nil, err
	}
	return web.ProblemsOfLint(result), nil
}

// Address leads to a tab of the shader's page.
func (s *shader) Address(tab string) string {
	address := addresses{}.Shader(&s.File, maybe.Int{})
	if tab == "code" {
		return address
	}
	return address + "&tab=" + tab
}

// Key is the file, as templates take it.
func (s *shader) Key() *provenance.File { return &s.File }

// Worst is the class of the worst finding.
func (page shaderView) Worst() string {
	worst := "accepted"
	for _, n := range page.Notes {
		if !n.Accepted && worst != string(finding.Error) {
			worst = string(n.Severity)
		}
	}
	return worst
}
