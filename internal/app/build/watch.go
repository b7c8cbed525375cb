package build

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/bundle"
	"github.com/spvdb/spvdb/internal/policy"
)

// settleTime lets an editor finish a save, which is often several writes and a rename.
const settleTime = 50 * time.Millisecond

// Watch calls round, and again whenever the policy or a file that its build reads has other
// content, until the context ends or round fails.
func Watch(ctx context.Context, policyPath string, round func() error) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	var built map[string]string
	for ctx.Err() == nil {
		now := surveyOf(policyPath)
		grown, err := now.watchWith(watcher)
		switch {
		case err != nil:
			return err
		case grown: // what was saved before the watch began gave no event, so look again
		case maps.Equal(now.hashes, built):
			awaitChange(ctx, watcher)
		default:
			built = now.hashes
			if err := round(); err != nil {
				return err
			}
		}
	}
	return nil
}

// awaitChange takes an error for a change, as it says that events were lost.
func awaitChange(ctx context.Context, watcher *fsnotify.Watcher) {
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-settled:
			return
		case <-watcher.Events:
		case <-watcher.Errors:
		}
		if settled == nil {
			settled = time.After(settleTime)
		}
	}
}

// survey is the files that a build would read, and the folders in which a change would show.
// Folders are watched, as many editors save by putting a new file in the old one's place.
type survey struct {
	hashes map[string]string
	dirs   map[string]bool
}

func surveyOf(policyPath string) survey {
	s := survey{map[string]string{}, map[string]bool{}}
	project := &bundle.Project{Dir: fspath.Real(filepath.Dir(policyPath))}
	add := func(file string) {
		s.hashes[file] = project.File(file).Hash
		s.addDir(filepath.Dir(project.OnDisk(file)))
		s.addDir(filepath.Dir(fspath.Real(project.OnDisk(file))))
	}
	add(filepath.Base(policyPath))
	p, err := policy.Load(policyPath)
	if err != nil {
		return s // the round reports it
	}
	sources, _ := sourcesOf(p)
	for _, source := range sources {
		for _, file := range source.includes(project).Paths {
			add(file)
		}
		origin, _ := bundle.OriginOf(filepath.Join(Dir(p), bundle.PathOf(source.path)))
		for _, file := range origin.Files {
			add(file.Path)
		}
	}
	for _, table := range p.Shaders {
		for _, glob := range table.Globs() {
			s.addDirsOf(project, glob)
		}
	}
	return s
}

// addDirsOf adds the folders in which a new source could appear.
func (s survey) addDirsOf(project *bundle.Project, glob string) {
	if path.Base(glob) == "**" {
		glob += "/*"
	}
	for folders := range fspath.Upward(path.Dir(glob)) {
		found, _ := matches(project, folders)
		for _, name := range found {
			s.addDir(project.OnDisk(name))
		}
	}
}

// addDir adds a folder or, while there is none, the nearest above it.
func (s survey) addDir(name string) {
	for dir := range fspath.Ancestry(filepath.Clean(name)) {
		if s.dirs[dir] {
			return
		}
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			s.dirs[dir] = true
			return
		}
	}
}

func (s survey) watchWith(watcher *fsnotify.Watcher) (grown bool, err error) {
	before := len(watcher.WatchList())
	for dir := range s.dirs {
		if err := watcher.Add(fspath.Real(dir)); err != nil && !os.IsNotExist(err) {
			return false, &os.PathError{Op: "watch", Path: dir, Err: err}
		}
	}
	return len(watcher.WatchList()) > before, nil
}
