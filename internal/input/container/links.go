package container

import (
	"io"
	"path"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
)

// archiveLinks judges the links of an archive once all of its members are known. One that leads to
// a member loses nothing, as that is read under its own name. Any other stands for something unread.
type archiveLinks struct {
	present map[string]bool   // members, and the folders around them
	targets map[string]string // of links, from the top of the archive
	modules map[string]string // the Member of each that is a module, if links may stand for it
	waiting []archiveLink
}

type archiveLink struct {
	*entry
	path, text string
}

func newArchiveLinks() *archiveLinks {
	return &archiveLinks{present: map[string]bool{".": true}, targets: map[string]string{}, modules: map[string]string{}}
}

func (l *archiveLinks) addMember(name string) {
	for around := range fspath.Upward(name) {
		if l.present[around] {
			break
		}
		l.present[around] = true
	}
}

// addLink takes a link whose text is relative to the folder from.
func (l *archiveLinks) addLink(e *entry, name, from, text string) {
	l.addMember(name)
	l.targets[name] = memberName(path.Join(from, text))
	if path.IsAbs(text) {
		l.targets[name] = memberName(text)
	}
	l.waiting = append(l.waiting, archiveLink{e, name, text})
}

// addStoredLink takes a link whose text is its content, as in zip and 7z.
func (l *archiveLinks) addStoredLink(f *finder, e *entry, name string, content io.Reader) {
	text, err := io.ReadAll(io.LimitReader(content, headBytes))
	if err != nil {
		f.fail(e, err)
		return
	}
	l.addLink(e, name, path.Dir(name), string(text))
}

// resolve follows every link on a path.
func (l *archiveLinks) resolve(name string) (resolved string, present bool) {
	const mostHops = 40
	parts := strings.Split(name, "/")
	for hops := 0; len(parts) > 0 && hops <= mostHops; {
		resolved, parts = path.Join(resolved, parts[0]), parts[1:]
		if target, isLink := l.targets[resolved]; isLink {
			resolved, parts = "", append(strings.Split(target, "/"), parts...)
			hops++
		} else if !l.present[resolved] {
			return "", false
		}
	}
	return resolved, len(parts) == 0
}

func (l *archiveLinks) report(f *finder) {
	for _, link := range l.waiting {
		target, present := l.resolve(link.path)
		switch {
		case l.modules[target] != "":
			f.emit(link.entry, Found{SameAs: l.modules[target]})
		case present || IsEditorLock(link.name) || f.halted() != nil:
			f.emit(link.entry, Found{Skipped: Link})
		default:
			f.fail(link.entry, unreadablef("a link to %s, which is not in the archive", link.text))
		}
	}
}

// IsEditorLock reports whether a link is one that Emacs makes beside an open file. It is meant to lead nowhere.
func IsEditorLock(name string) bool { return strings.HasPrefix(name, ".#") }
