package vulkan

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// listFolder returns a folder's JSON files and its subfolders, linked ones included. Hidden folders
// hold the settings of other tools, and are left out.
func listFolder(dir string) (files, folders []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		info, statErr := os.Stat(path)
		isFolder := statErr == nil && info.IsDir()
		switch {
		case isFolder && !strings.HasPrefix(name, "."):
			folders = append(folders, path)
		case !isFolder && strings.EqualFold(filepath.Ext(name), ".json") && !strings.HasPrefix(name, "._"):
			files = append(files, path)
		}
	}
	return files, folders, err
}

// filesBelow returns the JSON files at any depth below root, the shallowest first.
func filesBelow(root string) (all []string, err error) {
	visited := map[string]bool{}
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		resolved, err := filepath.EvalSymlinks(queue[0])
		if err != nil {
			return nil, err
		}
		if visited[resolved] {
			continue
		}
		visited[resolved] = true
		files, folders, err := listFolder(queue[0])
		if err != nil {
			return nil, err
		}
		all, queue = append(all, files...), append(queue, folders...)
	}
	return all, nil
}

func (v *vocabulary) loadFolder(dir string) (targets []*Target, err error) {
	paths, err := filesBelow(dir)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no .json profile or device report", dir)
	}
	taken := map[string]bool{}
	for _, path := range paths {
		found, err := v.loadFile(path, "", paths)
		if err != nil {
			return nil, err
		}
		for _, t := range found {
			if taken[t.Name] { // findings and baselines tell targets apart by name
				t.Name += " (" + filepath.ToSlash(relativeTo(dir, path)) + ")"
			}
			taken[t.Name] = true
		}
		targets = append(targets, found...)
	}
	return targets, nil
}

func relativeTo(dir, path string) string {
	relative, err := filepath.Rel(dir, path)
	if err != nil {
		return path
	}
	return relative
}
