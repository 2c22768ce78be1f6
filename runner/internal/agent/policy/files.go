package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

func (j *judge) changeFolder(dir string) {
	if dir == "-" {
		dir = unknown
	}
	path := j.scope.locate(dir)
	if !isUnknown(path) && !j.mayRead(path) {
		j.verdict.deny(Denial{What: display([]string{"cd", dir}), Reason: ReadsOutside, Allow: shell.Join([]string{"cd", dir})})
	}
	j.scope.dir = path
}

// read judges a call's reading of a file. A word that names none may be a pattern, and shows nothing anyway.
func (j *judge) read(args []string, file string) {
	path := j.scope.locate(file)
	if isUnknown(path) || !exists(path) || j.mayRead(path) {
		return
	}
	entry := j.verdict.entryForCall()
	if i := slices.Index(args, file); i >= 0 {
		entry = shell.Join(args[:i+1])
	}
	j.verdict.deny(Denial{What: display(args), Reason: ReadsOutside, Allow: entry})
}

func (j *judge) write(file string) {
	if !device.MatchString(file) {
		j.checkWrite(j.scope.locate(file))
	}
}

// output judges a write that no program makes, such as a redirection, as if tee made it.
func (j *judge) output(file string) {
	j.verdict.inCall([]string{"tee", file}, func() { j.write(file) })
}

// remove judges the removal or the replacement of a file, or of a link itself.
func (j *judge) remove(file string) {
	path := j.scope.locateEntry(file)
	if slices.Contains(sharedTemps(), path) {
		j.verdict.deny(Denial{What: path, Reason: WritesOutside})
	}
	j.checkWrite(path)
}

// checkTarget judges the target of a move or a link: a folder to put it in, or else a file to replace.
func (j *judge) checkTarget(target string) {
	if isFolder(j.scope.locate(target)) {
		j.write(target)
	} else {
		j.remove(target)
	}
}

func (j *judge) checkWrite(path string) {
	if within(strings.ToLower(filepath.Join(resolve(j.Dir), ".git")), strings.ToLower(path)) {
		j.verdict.deny(Denial{What: path, Reason: WritesGit})
	}
	j.checkWritable(path)
}

// writeWithGit judges a place in which git is to work.
func (j *judge) writeWithGit(file string) { j.checkWritable(j.scope.locate(file)) }

func (j *judge) checkWritable(path string) {
	if isUnknown(path) || j.mayWrite(path) {
		return
	}
	folder := path
	if !isFolder(path) {
		folder = filepath.Dir(path)
	}
	j.verdict.deny(Denial{What: path, Reason: WritesOutside, Allow: j.verdict.entryForCall(), Folder: folder})
}
