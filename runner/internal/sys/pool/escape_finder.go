package pool

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

type escapeFinder struct {
	pool         *Pool
	commit, task string
	spellings    []spelling
}

// A spelling is one way to write the path of a checkout.
type spelling struct{ text, root string }

func spellingsOf(roots []string) []spelling {
	var all []spelling
	home, _ := os.UserHomeDir() // Without one, no path starts from it.
	for _, root := range roots {
		all = append(all, spelling{filepath.ToSlash(root), root})
		if rel, err := filepath.Rel(home, root); err == nil && filepath.IsLocal(rel) && rel != "." {
			for _, start := range []string{"~/", "$HOME/", "${HOME}/"} {
				all = append(all, spelling{start + filepath.ToSlash(rel), root})
			}
		}
	}
	return all
}

func (f escapeFinder) inChange(c git.Change) ([]escape, error) {
	if c.To == (git.File{}) || c.To.IsSubmodule() {
		return nil, nil
	}
	isLink := !c.To.IsPlain()
	if !isLink && isProse(c.Path) {
		return nil, nil
	}
	content, err := f.pool.Repo.Content(c.To)
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return nil, err
	}
	if isLink {
		if where := f.linkTarget(c.Path, string(content)); where != "" {
			return []escape{{c.Path, string(content), "is a link to " + where}}, nil
		}
		return nil, nil
	}
	return f.inText(c.Path, string(content)), nil
}

func (f escapeFinder) inText(file, text string) []escape {
	var found []escape
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if where := f.lineTarget(file, line); where != "" && !toolchain.IsComment(line) {
			found = append(found, escape{file, line, "has a path into " + where})
		}
	}
	return found
}

var (
	proseFile = regexp.MustCompile(`(?i)\.(?:md|mdx|markdown|rst|adoc)$|(?:^|/)(?:readme|changelog|changes|notes|todo)(?:\.txt)?$|^docs?/.*\.txt$`)
	// The paths in these are those of the machine or the container that the project is deployed to.
	deploymentFile = regexp.MustCompile(`(?i)(?:^|/)(?:(?:docker|container)file[^/]*|` +
		`(?:docker-)?compose[^/]*\.ya?ml|\.?devcontainer[^/]*|crontab)(?:/|$)|` +
		`\.(?:service|plist|cron|desktop|dockerfile)$`)
	// worktreePath matches the worktrees and temporary folders of any run, on any machine.
	worktreePath = regexp.MustCompile(`(?:[/\\]+_){4}[/\\]+[a-z]+-\d+|/loop-[0-9a-f]{12}\b`)
	slotName     = regexp.MustCompile(`^(?:` + store.Agents + `|` + store.Judges + `|audit)-\d+$`)
	pathStart    = regexp.MustCompile(`(?:^|[^\w./~-]|://|\.\.|(?:^|[\s"'])-[A-Za-z])$`)
	pathRest     = regexp.MustCompile("^[^][\\s\"'`,;:(){}<>|&*?$\\\\]*")
)

func isProse(file string) bool { return proseFile.MatchString(file) }

// lineTarget returns where a line of a file leads, or "" if that is nowhere that it must not.
func (f escapeFinder) lineTarget(file, line string) string {
	if !strings.ContainsAny(line, `/\`) {
		return ""
	}
	mayNameWorktree := strings.Contains(line, "_/_") || strings.Contains(line, `_\`) || strings.Contains(line, "/loop-")
	namesPool := f.pool.Folder != "" && strings.Contains(line, f.pool.Folder+"/")
	if namesPool || mayNameWorktree && worktreePath.MatchString(line) {
		return intoWorktree
	}
	if slices.ContainsFunc(f.spellings, func(s spelling) bool { return s.isIn(file, line) }) && !deploymentFile.MatchString(file) {
		return intoCheckout
	}
	if !strings.Contains(line, "../") {
		return ""
	}
	for _, written := range barePaths.FindAllString(line, -1) {
		if where := f.upwardTarget(path.Dir(file), written); where != "" {
			return where
		}
	}
	return ""
}

// isIn reports whether a line of a file has the checkout's path. One such as /app may as well be a route, or a
// folder in a container. It counts only in a test, and if it leads to something in the checkout.
func (s spelling) isIn(file, line string) bool {
	const maxLeadBytes = 4
	at := 0
	for {
		i := strings.Index(line[at:], s.text)
		if i < 0 {
			return false
		}
		before := line[max(0, at+i-maxLeadBytes) : at+i]
		at += i + len(s.text)
		rest := pathRest.FindString(line[at:])
		if !pathStart.MatchString(before) || rest != "" && rest[0] != '/' {
			continue
		}
		isAmbiguous := path.Dir(s.text) == "/"
		if !isAmbiguous {
			return true
		}
		if toolchain.IsTestFile(file) && len(rest) > 1 && exists(filepath.Join(s.root, rest)) {
			return true
		}
	}
}

// upwardTarget is like lineTarget for a path that begins with "../".
// The path is tried from its file's folder, and from the root, where commands run.
func (f escapeFinder) upwardTarget(folder, written string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(written, "./"), "/")
	if slotName.MatchString(name) && !f.belongsToProject(folder, written, name) {
		return intoWorktree
	}
	if fromFolder := path.Join(folder, written); f.pool.Folder != "" && !filepath.IsLocal(fromFolder) {
		return f.absoluteTarget(f.fromWorktree(fromFolder))
	}
	return ""
}

// belongsToProject reports whether a folder in a path, which has the name of a worktree, is one of the project or beside the checkout.
func (f escapeFinder) belongsToProject(folder, written, name string) bool {
	upTo, _, _ := strings.Cut(written, name)
	at := path.Join(folder, upTo, name)
	own, _ := f.pool.Repo.File(f.commit, at) // What cannot be read is not the project's.
	if own != (git.File{}) || strings.Contains(f.task, name) {
		return true
	}
	root := f.pool.Repo.Root
	return siblingRoot(root, at) != "" || siblingRoot(root, path.Clean(written)) != ""
}

// fromWorktree returns where a path from the root leads in one of the pool's worktrees.
func (f escapeFinder) fromWorktree(name string) string {
	return filepath.Join(store.Nest(f.pool.Folder), f.pool.Name+"-0", name)
}

func (f escapeFinder) absoluteTarget(file string) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	inNest := isBelow(filepath.Join(f.pool.Folder, "_"), file)
	switch {
	case f.pool.Folder != "" && isBelow(f.pool.Folder, file):
		if !inNest && exists(file) && file != f.pool.Folder {
			return intoWorktree
		}
	case slices.ContainsFunc(f.spellings, func(s spelling) bool { return isBelow(s.root, file) }):
		return intoCheckout
	}
	return ""
}

var (
	systemPath = regexp.MustCompile(`^/(?:(?:dev|proc|sys|etc|usr|bin|sbin|lib|lib64|run)/|(?:tmp)?$)`)
	// usersPath matches what lies among the system's files, and is written by its users or leads to their files.
	usersPath = regexp.MustCompile(`^/(?:dev/shm|run/(?:shm|lock|user|media)|proc/.+/(?:root|cwd))(?:/|$)`)
)

// isSystemPath reports whether any machine of the kind has a file. Behind a link, ".." may lead anywhere.
func isSystemPath(file string) bool {
	goesUp := slices.Contains(strings.Split(file, "/"), "..")
	return systemPath.MatchString(file) && !goesUp && !usersPath.MatchString(path.Clean(file))
}

// linkTarget lets a link leave the repository only for a folder beside the checkout, for the system's files, or for nothing at all.
func (f escapeFinder) linkTarget(file, target string) string {
	if path.IsAbs(target) {
		where := f.absoluteTarget(target)
		switch {
		case worktreePath.MatchString(target):
			return intoWorktree
		case where != "":
			return where
		case exists(target) && !isSystemPath(target):
			return outside
		}
		return ""
	}
	name := path.Join(path.Dir(file), target)
	if filepath.IsLocal(name) || siblingRoot(f.pool.Repo.Root, name) != "" {
		return ""
	}
	if where := f.upwardTarget(".", name); where != "" {
		return where
	}
	if isBelow(f.pool.Repo.Root, filepath.Join(f.pool.Repo.Root, name)) {
		return intoCheckout
	}
	reached := f.fromWorktree(name)
	onlyGoesUp := strings.Trim(name, "./") == ""
	reachesFile := f.pool.Folder != "" && exists(reached) && !isSystemPath(reached)
	if onlyGoesUp || reachesFile {
		return outside
	}
	return ""
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// isBelow reports whether a path is a folder, or lies within it.
func isBelow(folder, file string) bool {
	rel, err := filepath.Rel(folder, file)
	return err == nil && filepath.IsLocal(rel)
}
