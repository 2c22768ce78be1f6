// Package checkout rewrites the paths that lead into a project's checkout, so that a command means the same in any worktree.
//
// It looks at folders, and runs nothing.
package checkout

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// A Checkout is the folder at the top of a project, under all the names that a document has for it.
type Checkout struct {
	// Keep, if set, names the files that a command may take from the checkout itself, by their paths in it.
	Keep func(file string) bool

	root     string
	home     string
	document string          // This is the path, from the root, of the file that has the commands.
	aliases  map[string]bool // These are the paths of other copies, such as the author's.
}

// Around returns the checkout that holds a document, or nil if there is none.
func Around(document string) *Checkout {
	abs, err := filepath.Abs(document)
	if err != nil {
		return nil
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(abs))
	if err != nil {
		return nil
	}
	root := rootOf(folder)
	if root == "" {
		return nil
	}
	home, _ := os.UserHomeDir()
	within, _ := filepath.Rel(root, filepath.Join(folder, filepath.Base(abs)))
	return &Checkout{root: root, home: home, document: within, aliases: map[string]bool{}}
}

// rootOf returns the nearest folder, from one upwards, that has a .git, or "".
func rootOf(folder string) string {
	for !exists(filepath.Join(folder, ".git")) {
		if folder == filepath.Dir(folder) {
			return ""
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func isFolder(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}

// onDisk returns a path as this machine has it. In all paths here, a leading tilde is the home folder.
func (c *Checkout) onDisk(file string) string {
	if rest, inHome := strings.CutPrefix(file, "~"); inHome {
		file = c.home + rest
	}
	return filepath.FromSlash(file)
}

// A match says that the start of a path is a place in the checkout.
type match struct {
	length int
	place  string // This is a path from the root.
}

// maxDepth is how many folders deep a checkout is looked for.
const maxDepth = 32

// prefixes returns the lengths of the starts of a path that may name a folder, shortest first.
func prefixes(file string) []int {
	var lengths []int
	for i := 1; i <= len(file) && len(lengths) < maxDepth; i++ {
		if i == len(file) || strings.IndexByte("/ :,;'\")\x00", file[i]) >= 0 {
			lengths = append(lengths, i)
		}
	}
	return lengths
}

// ownWorktree is where authors keep worktrees within a checkout. Each stands for the checkout.
var ownWorktree = regexp.MustCompile(`^/(?:\.worktrees|\.claude/worktrees)/[\w.-]+`)

// find returns the start of an absolute path that leads into the checkout, or into a known copy of it.
func (c *Checkout) find(file string) (match, bool) {
	onThisMachine := true
	for _, length := range prefixes(file) {
		m := match{length, "."}
		found := c.aliases[file[:length]]
		if !found && onThisMachine {
			resolved, err := filepath.EvalSymlinks(c.onDisk(file[:length]))
			if err == nil {
				m.place, found = c.placeOf(resolved)
			} else if strings.HasPrefix(file[length:], "/") {
				onThisMachine = false
			}
		}
		if found {
			m.length += len(ownWorktree.FindString(file[length:]))
			return m, true
		}
	}
	return match{}, false
}

// placeOf returns the path from the root of a file whose own path has no links, and whether there is one.
func (c *Checkout) placeOf(file string) (string, bool) {
	rel, err := filepath.Rel(c.root, file)
	if err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel), true
	}
	here, errHere := os.Stat(c.root)
	there, errThere := os.Stat(file)
	return ".", errHere == nil && errThere == nil && os.SameFile(here, there) // A file system may ignore letter case.
}

// keepsInPlace reports whether a file of the checkout is to be used where it is. A Python environment is a tool, and cannot be moved.
func (c *Checkout) keepsInPlace(file string) bool {
	for _, length := range prefixes(file) {
		if exists(filepath.Join(c.root, file[:length], "pyvenv.cfg")) {
			return true
		}
	}
	return c.Keep != nil && file != "." && c.Keep(file)
}

// learn takes the folder that a command changes to, or one above it, for a copy of the checkout, if it may be one.
func (c *Checkout) learn(folder string) {
	if _, known := c.find(folder); known {
		return
	}
	if !exists(c.onDisk(folder)) {
		root, _ := c.guessRoot(folder)
		c.aliases[root] = true
		return
	}
	for _, length := range prefixes(folder) {
		if c.isCopy(c.onDisk(folder[:length])) {
			c.aliases[folder[:length]] = true
		}
	}
}

// isCopy reports whether a folder is another worktree of the repository, or has the very same document.
func (c *Checkout) isCopy(folder string) bool {
	theirs, errTheirs := os.Stat(gitFolder(folder))
	ours, errOurs := os.Stat(gitFolder(c.root))
	if errTheirs == nil && errOurs == nil && os.SameFile(theirs, ours) {
		return true
	}
	there, err := os.ReadFile(filepath.Join(folder, c.document))
	if err != nil {
		return false
	}
	here, err := os.ReadFile(filepath.Join(c.root, c.document))
	return err == nil && bytes.Equal(here, there)
}

// gitFolder returns the git folder that all the worktrees of a checkout share.
func gitFolder(root string) string {
	own := filepath.Join(root, ".git")
	link, err := os.ReadFile(own)
	if err != nil {
		return own
	}
	own = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
	if !filepath.IsAbs(own) {
		own = filepath.Join(root, own)
	}
	if filepath.Base(filepath.Dir(own)) == "worktrees" {
		return filepath.Dir(filepath.Dir(own))
	}
	return own
}

var (
	homeFolder = regexp.MustCompile(`^(?:~|(?:[A-Za-z]:)?/(?:Users|home)/[^/]+)`)
	// projectParents matches what lies between a home and a project, as in ~/code/calc and ~/go/src/github.com/ann/calc.
	projectParents = regexp.MustCompile(`(?i)^(?:/(?:code|src|go|dev|git|github|work|workspaces?|projects?|repos?|documents|desktop|` +
		`developer|github\.com/[^/]+))*$`)
)

// guessRoot returns the start of a path from another machine that was the top of the checkout there, and whether
// anything speaks for that: the checkout's own name, or a folder that it has. If nothing does, that is the whole path.
func (c *Checkout) guessRoot(file string) (string, bool) {
	home := homeFolder.FindString(file)
	var candidates []int
	for _, length := range prefixes(file) {
		endsFolder := length == len(file) || file[length] == '/'
		if !endsFolder || length <= len(home) {
			continue
		}
		if home == "" || !projectParents.MatchString(file[len(home):length]) {
			candidates = append(candidates, length)
		}
	}
	for _, length := range candidates {
		if path.Base(file[:length]) == filepath.Base(c.root) || ownWorktree.MatchString(file[length:]) {
			return file[:length], true
		}
	}
	for _, length := range candidates {
		next, _, _ := strings.Cut(strings.TrimPrefix(file[length:], "/"), "/")
		if next != "" && isFolder(filepath.Join(c.root, next)) {
			return file[:length], true
		}
	}
	return file, false
}

// findOrGuess is find for a path that is only an argument or a mention. It guesses only in a home folder that this machine lacks.
func (c *Checkout) findOrGuess(file string) (match, bool) {
	if m, found := c.find(file); found {
		return m, true
	}
	home := homeFolder.FindString(file)
	if home == "" || exists(c.onDisk(home)) {
		return match{}, false
	}
	root, likely := c.guessRoot(file)
	length := len(root) + len(ownWorktree.FindString(file[len(root):]))
	return match{length, "."}, likely && !strings.Contains(root, "/.")
}
