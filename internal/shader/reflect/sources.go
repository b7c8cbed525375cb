package reflect

import (
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Source is an embedded source file, or just its path.
type Source struct {
	File     string
	Language maybe.Value[spv.SourceLanguage]
	Text     string
}

// sourcePieces is a source whose text may be continued by later instructions.
type sourcePieces struct {
	file     string
	language maybe.Value[spv.SourceLanguage]
	pieces   []string
}

type sourceReader struct {
	*Module
	found []sourcePieces
	lines []spv.ID // the files that OpLine names
}

func (m *Module) readSources() {
	r := sourceReader{Module: m}
	seen := map[spv.ID]bool{}
	for i := 0; i < m.survey.end[roleSource] && m.refusal == nil; i++ {
		switch in := &m.Instructions[i]; in.Opcode {
		case spv.OpSource:
			r.source(in.Typed().(spv.InstSource))
		case spv.OpSourceContinued:
			r.continueText(in.Typed().(spv.InstSourceContinued).ContinuedSource)
		case spv.OpLine:
			r.lines = appendOnce(r.lines, seen, spv.As[spv.InstLine](in).File)
		default:
			if roleOf(in.Opcode) != roleSource {
				continue
			}
			if ext, ok := in.ExtInst(); ok && IsDebugInfoSet(ext.Set) {
				m.HasDebugInfo = true
				r.debugInfo(ext.String(), in.Arguments())
			}
		}
	}
	for _, file := range r.lines {
		r.found = append(r.found, sourcePieces{file: r.text(file)})
	}
	r.collect()
	m.HasDebugInfo = m.HasDebugInfo || len(m.Sources) > 0 || len(r.lines) > 0
}

func (r *sourceReader) text(id spv.ID) string {
	if def := r.Def(id); def != nil && def.Opcode == spv.OpString && r.spend(len(def.Words())) {
		return def.Typed().(spv.InstString).String
	}
	return ""
}

func (r *sourceReader) source(d spv.InstSource) {
	if !r.SourceLanguage.Known {
		r.SourceLanguage, r.SourceVersion = maybe.Of(d.SourceLanguage), maybe.Number(d.Version)
	}
	r.found = append(r.found, sourcePieces{file: r.text(d.File), language: maybe.Of(d.SourceLanguage)})
	if d.Source != nil {
		r.continueText(*d.Source)
	}
}

func (r *sourceReader) continueText(text string) {
	if len(r.found) == 0 {
		r.found = append(r.found, sourcePieces{})
	}
	last := &r.found[len(r.found)-1]
	last.pieces = append(last.pieces, text)
}

// debugInfo goes by names, which the debug instruction sets share though their numbers differ.
func (r *sourceReader) debugInfo(instruction string, arguments spv.Operands) {
	text := func(operand string) string {
		if op, ok := arguments.Named(operand); ok {
			return r.text(op.ID())
		}
		return ""
	}
	switch instruction {
	case "DebugSource":
		r.found = append(r.found, sourcePieces{file: text("File"), pieces: []string{text("Text")}})
	case "DebugSourceContinued":
		r.continueText(text("Text"))
	case "DebugCompilationUnit":
		if op, ok := arguments.Named("Language"); ok && !r.SourceLanguage.Known {
			language := maybe.Number(op.Word())
			if op.Kind().IsID() {
				language = r.constants.get(op.ID()).Count()
			}
			r.SourceLanguage = maybe.If(spv.SourceLanguage(language.V), language.Known)
		}
	}
}

// collect lists each file once, though both encodings and every OpLine may name it.
func (r *sourceReader) collect() {
	hasText, seen := map[string]bool{}, map[[2]string]bool{}
	texts := make([]string, len(r.found))
	for i, s := range r.found {
		texts[i] = strings.Join(s.pieces, "")
		hasText[s.file] = hasText[s.file] || texts[i] != ""
	}
	for i, s := range r.found {
		key := [2]string{s.file, texts[i]}
		if seen[key] || texts[i] == "" && (s.file == "" || hasText[s.file]) {
			continue
		}
		if seen[key] = true; !s.language.Known {
			s.language = r.SourceLanguage
		}
		r.Sources = append(r.Sources, Source{s.file, s.language, texts[i]})
	}
}
