package archive

import (
	"io"
	"path"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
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
	*unpack.Entry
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
func (l *archiveLinks) addLink(e *unpack.Entry, name, from, text string) {
	l.addMember(name)
	l.targets[name] = unpack.MemberName(path.Join(from, text))
	if path.IsAbs(text) {
		l.targets[name] = unpack.MemberName(text)
	}
	l.waiting = append(l.waiting, archiveLink{e, name, text})
}

// addStoredLink takes a link whose text is its content, as in zip and 7z.
func (l *archiveLinks) addStoredLink(f *unpack.Finder, e *unpack.Entry, name string, content io.Reader) {
	text, err := io.ReadAll(io.LimitReader(content, unpack.HeadBytes))
	if err != nil {
		f.Fail(e, err)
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

func (l *archiveLinks) report(f *unpack.Finder) {
	for _, link := range l.waiting {
		target, present := l.resolve(link.path)
		switch {
		case l.modules[target] != "":
			f.Emit(link.Entry, unpack.Found{SameAs: l.modules[target]})
		case present || IsEditorLock(link.Name) || f.Halted() != nil:
			f.Emit(link.Entry, unpack.Found{Skipped: unpack.Link})
		default:
			f.Fail(link.Entry, unpack.Unreadablef("a link to %s, which is not in the archive", link.text))
		}
	}
}

// IsEditorLock reports whether a link is one that Emacs makes beside an open file. It is meant to lead nowhere.
func IsEditorLock(name string) bool { return strings.HasPrefix(name, ".#") }
