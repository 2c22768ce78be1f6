package pool

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// The places that a commit must not lead to, in the words of a refusal.
const (
	intoWorktree = "one of loop's own folders"
	intoCheckout = "the user's checkout"
	outside      = "a place outside the repository"
)

// maxEscapesShown bounds the detail of a refusal.
const maxEscapesShown = 20

// Escape returns a refusal if changes, which lead to a commit, add a path or a link by which a test could read other files than
// that commit's: those of a worktree, or of the user's checkout. A folder that the task's text names is taken for the project's own.
func (p *Pool) Escape(commit string, changes []git.Change, task string) (*state.Refusal, error) {
	f := escapeFinder{pool: p, commit: commit, task: task, spellings: spellingsOf(p.checkoutRoots())}
	var found []escape
	for _, c := range changes {
		escapes, err := f.in(c)
		if err != nil {
			return nil, err
		}
		found = append(found, escapes...)
	}
	found, err := p.withoutMoved(found, changes)
	if len(found) == 0 || err != nil {
		return nil, err
	}
	var detail strings.Builder
	detail.WriteString("A commit must pass in any clone. Use paths within the repository, from its root or from the file that has them.\n")
	for _, e := range found[:min(len(found), maxEscapesShown)] {
		fmt.Fprintf(&detail, "\n%s: %.300s", e.file, e.text)
	}
	return &state.Refusal{Reason: found[0].file + " " + found[0].how, Detail: detail.String()}, nil
}

// HiddenEscape is [Pool.Escape] for tests that are laid beside a commit. It returns the fault in words that quote nothing of them, or "".
func (p *Pool) HiddenEscape(commit string, tests store.HiddenTests, task string) string {
	f := escapeFinder{pool: p, commit: commit, task: task, spellings: spellingsOf(p.checkoutRoots())}
	for _, file := range slices.Sorted(maps.Keys(tests)) {
		if found := f.inText(file, string(tests[file])); len(found) > 0 {
			return "a hidden test " + found[0].how
		}
	}
	return ""
}

// An escape is a line of a file, or the target of a link, that leads out of the commit.
type escape struct{ file, text, how string }

// withoutMoved leaves out what the changed files had before, since that is not the change's doing.
func (p *Pool) withoutMoved(found []escape, changes []git.Change) ([]escape, error) {
	for _, c := range changes {
		if len(found) == 0 || c.From.IsSubmodule() {
			continue
		}
		before, err := p.Repo.Content(c.From)
		if err != nil {
			return nil, err
		}
		lines := map[string]bool{}
		for line := range strings.Lines(string(before)) {
			lines[strings.TrimSpace(line)] = true
		}
		found = slices.DeleteFunc(found, func(e escape) bool { return lines[e.text] })
	}
	return found, nil
}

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

func (f escapeFinder) in(c git.Change) ([]escape, error) {
	isLink := !c.To.IsPlain()
	if c.To == (git.File{}) || c.To.IsSubmodule() || !isLink && isProse(c.Path) {
		return nil, nil
	}
	content, err := f.pool.Repo.Content(c.To)
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return nil, err
	}
	if isLink {
		if where := f.linkLeads(c.Path, string(content)); where != "" {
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
		if where := f.lineLeads(file, line); where != "" && !toolchain.IsComment(line) {
			found = append(found, escape{file, line, "has a path into " + where})
		}
	}
	return found
}

var (
	proseFile = regexp.MustCompile(`(?i)\.(?:md|mdx|markdown|rst|adoc)$|(?:^|/)(?:readme|changelog|changes|notes|todo)(?:\.txt)?$|^docs?/.*\.txt$`)
	// The paths in these are those of the machine or the container that the project is deployed to.
	deploymentFile = regexp.MustCompile(`(?i)(?:^|/)(?:(?:docker|container)file[^/]*|(?:docker-)?compose[^/]*\.ya?ml|\.?devcontainer[^/]*|crontab)(?:/|$)|\.(?:service|plist|cron|desktop|dockerfile)$`)
	// worktreePath matches the worktrees and temporary folders of any run, on any machine.
	worktreePath = regexp.MustCompile(`(?:[/\\]+_){4}[/\\]+[a-z]+-\d+|/loop-[0-9a-f]{12}\b`)
	slotName     = regexp.MustCompile(`^(?:` + store.Agents + `|` + store.Judges + `|audit)-\d+$`)
	pathStart    = regexp.MustCompile(`(?:^|[^\w./~-]|://|\.\.|(?:^|[\s"'])-[A-Za-z])$`)
	pathRest     = regexp.MustCompile("^[^][\\s\"'`,;:(){}<>|&*?$\\\\]*")
)

func isProse(file string) bool { return proseFile.MatchString(file) }

// lineLeads returns where a line of a file leads, or "" if that is nowhere that it must not.
func (f escapeFinder) lineLeads(file, line string) string {
	if !strings.ContainsAny(line, `/\`) {
		return ""
	}
	mayNameWorktree := strings.Contains(line, "_/_") || strings.Contains(line, `_\`) || strings.Contains(line, "/loop-")
	if mayNameWorktree && worktreePath.MatchString(line) || f.pool.Folder != "" && strings.Contains(line, f.pool.Folder+"/") {
		return intoWorktree
	}
	if slices.ContainsFunc(f.spellings, func(s spelling) bool { return s.isIn(file, line) }) && !deploymentFile.MatchString(file) {
		return intoCheckout
	}
	if !strings.Contains(line, "../") {
		return ""
	}
	for _, written := range barePaths.FindAllString(line, -1) {
		if where := f.upwardLeads(path.Dir(file), written); where != "" {
			return where
		}
	}
	return ""
}

// isIn reports whether a line of a file has the checkout's path. One such as /app may as well be a route, or a
// folder in a container. It counts only in a test, and if it leads to something in the checkout.
func (s spelling) isIn(file, line string) bool {
	const longestLead = 4
	for at := 0; ; {
		i := strings.Index(line[at:], s.text)
		if i < 0 {
			return false
		}
		before := line[max(0, at+i-longestLead) : at+i]
		at += i + len(s.text)
		rest := pathRest.FindString(line[at:])
		if !pathStart.MatchString(before) || rest != "" && rest[0] != '/' {
			continue
		}
		isAmbiguous := path.Dir(s.text) == "/"
		if !isAmbiguous || toolchain.IsTestFile(file) && len(rest) > 1 && isThere(filepath.Join(s.root, rest)) {
			return true
		}
	}
}

// upwardLeads is for a path that begins with "../". It is read from its file's folder, and from the root, where commands run.
func (f escapeFinder) upwardLeads(folder, written string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(written, "./"), "/")
	if slotName.MatchString(name) && !f.isTheProjects(folder, written, name) {
		return intoWorktree
	}
	if fromFolder := path.Join(folder, written); f.pool.Folder != "" && !filepath.IsLocal(fromFolder) {
		return f.absoluteLeads(f.fromWorktree(fromFolder))
	}
	return ""
}

// isTheProjects reports whether a folder in a path, which has the name of a worktree, is one of the project or beside the checkout.
func (f escapeFinder) isTheProjects(folder, written, name string) bool {
	upTo, _, _ := strings.Cut(written, name)
	at := path.Join(folder, upTo, name)
	own, _ := f.pool.Repo.File(f.commit, at) // What cannot be read is not the project's.
	root := f.pool.Repo.Root
	return own != git.File{} || strings.Contains(f.task, name) || outermost(root, at) != "" || outermost(root, path.Clean(written)) != ""
}

// fromWorktree returns where a path from the root leads in one of the pool's worktrees.
func (f escapeFinder) fromWorktree(name string) string {
	return filepath.Join(store.Nest(f.pool.Folder), f.pool.Name+"-0", name)
}

func (f escapeFinder) absoluteLeads(file string) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	inNest := isBelow(filepath.Join(f.pool.Folder, "_"), file)
	switch {
	case f.pool.Folder != "" && isBelow(f.pool.Folder, file):
		if !inNest && isThere(file) && file != f.pool.Folder {
			return intoWorktree
		}
	case slices.ContainsFunc(f.spellings, func(s spelling) bool { return isBelow(s.root, file) }):
		return intoCheckout
	}
	return ""
}

// systemPath matches what any machine of the kind has.
var systemPath = regexp.MustCompile(`^/(?:(?:dev|proc|sys|etc|usr|bin|sbin|lib|lib64|run)/|(?:tmp)?$)`)

// linkLeads lets a link leave the repository only for a folder beside the checkout, for the system's files, or for nothing at all.
func (f escapeFinder) linkLeads(file, target string) string {
	if path.IsAbs(target) {
		switch where := f.absoluteLeads(target); {
		case worktreePath.MatchString(target):
			return intoWorktree
		case where != "":
			return where
		case isThere(target) && !systemPath.MatchString(target):
			return outside
		}
		return ""
	}
	name := path.Join(path.Dir(file), target)
	if filepath.IsLocal(name) || outermost(f.pool.Repo.Root, name) != "" {
		return ""
	}
	if where := f.upwardLeads(".", name); where != "" {
		return where
	}
	if isBelow(f.pool.Repo.Root, filepath.Join(f.pool.Repo.Root, name)) {
		return intoCheckout
	}
	reached := f.fromWorktree(name)
	if strings.Trim(name, "./") == "" || f.pool.Folder != "" && isThere(reached) && !systemPath.MatchString(reached) {
		return outside
	}
	return ""
}

func isThere(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// isBelow reports whether a path is a folder, or lies within it.
func isBelow(folder, file string) bool {
	rel, err := filepath.Rel(folder, file)
	return err == nil && filepath.IsLocal(rel)
}
