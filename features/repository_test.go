package features

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cucumber/godog"
)

// repositorySteps look at the repository and the disk as a whole.
func repositorySteps(v vocabulary, w *world) {
	r := repository{w}
	v.step(`{commit} has (only )?the trailers`, r.hasTrailers)
	v.step(`{commit} has no {word} trailer`, func(commit, key string) error {
		value, err := showCommit(w, commit, "--format=%(trailers:key="+key+")")
		return errors.Join(err, equalWords(value, ""))
	})
	v.step(`the branch has moved (once|twice|\d+ times) for landings`, func(times string) error {
		reflog, err := w.git("reflog", branch)
		return errors.Join(err, containsTimes(reflog, "land", times))
	})
	v.step(`{n} landings name the branch's tree as the one that the suite saw`, r.landingsNameTip)
	v.step(`on the branch, {text} comes before {text}`, r.comesBefore)
	v.step(`every commit of the branch passes its tests`, r.historyIsGreen)
	v.step(`someone else commits on (the branch|the forge's branch) as {text}`, r.commitAside)
	v.step(`the repository is sound`, r.isSound)
	v.step(`git has no other worktree`, r.hasOneWorktree)
	v.step(`I have one stash`, func() error {
		stashes, err := gitLines(w, "stash", "list")
		return errors.Join(err, require(len(stashes) == 1, strings.Join(stashes, "\n")))
	})
	v.step(`I am on the branch {text}`, func(want string) error { return w.prints([]string{"git branch --show-current"}, want) })
	v.step(`the checkout is clean`, func() error { return w.prints([]string{"git status --porcelain"}, "") })

	v.step(`there is no file {text}`, func(name string) error {
		if _, err := os.Lstat(w.path(name)); !errors.Is(err, fs.ErrNotExist) {
			return errors.New("there is")
		}
		return nil
	})
	v.step(`the file {text} has the mode {word}`, func(name, want string) error {
		info, err := os.Stat(w.path(name))
		if err != nil {
			return err
		}
		return equalWords(info.Mode().String(), want)
	})
	v.step(`no file in {file} is named {text}`, func(folder, pattern string) error {
		return none(findNamed(w, pathOf(folder), pattern))
	})
	v.step(`no file in {file} is larger than {n} MB`, func(folder string, megabytes int64) error {
		return none(findFiles(w, pathOf(folder), func(_ string, info fs.FileInfo) bool { return info.Size() > megabytes<<20 }))
	})
	v.step(`no file in {file} has {text}`, func(folder, text string) error { return r.noFileHas(pathOf(folder), text) })
	v.step(`{text} is in no output, prompt, commit or record`, r.hasNotLeaked)
}

// A repository is a scenario's project, as git and the disk have it.
type repository struct{ *world }

// hasTrailers compares all values of each key in the table, in order. The value "*" stands for any.
func (r repository) hasTrailers(commit, only string, table *godog.Table) error {
	text, err := showCommit(r.world, commit, "--format=%(trailers)")
	if err != nil {
		return err
	}
	want := map[string][]string{}
	for _, row := range table.Rows {
		want[row.Cells[0].Value] = append(want[row.Cells[0].Value], row.Cells[1].Value)
	}
	got := map[string][]string{}
	for _, line := range lines(text) {
		key, value, _ := strings.Cut(line, ": ")
		if slices.Equal(want[key], []string{"*"}) {
			value = "*"
		}
		if only != "" || want[key] != nil {
			got[key] = append(got[key], value)
		}
	}
	return require(maps.EqualFunc(got, want, slices.Equal), text)
}

func (r repository) landingsNameTip(want int) error {
	tree, err := firstLine(r.world, "rev-parse", branch+"^{tree}")
	if err != nil {
		return err
	}
	trees, err := trailersOn(r.world, []string{"Loop-Suite-Tree", "the branch"})
	return errors.Join(err, require(slices.Equal(trees, slices.Repeat([]string{tree}, want)), fmt.Sprint(trees)))
}

// comesBefore finds each commit by the part of its subject before the colon.
func (r repository) comesBefore(earlier, later string) error {
	subjects, err := subjectsOn(r.world, []string{"the branch"})
	place := func(start string) int {
		return slices.IndexFunc(subjects, func(subject string) bool { return strings.HasPrefix(subject, start+":") })
	}
	return errors.Join(err, require(place(earlier) >= 0 && place(earlier) < place(later), strings.Join(subjects, "\n")))
}

func (r repository) historyIsGreen() error {
	return errorOf(r.sh(`git fsck --no-dangling; git clone -q -b loop/calc . ../clone; cd ../clone
		for commit in $(git rev-list --first-parent HEAD); do git checkout -q $commit; ` + r.suite + `; done`))
}

// commitAside adds a commit that changes nothing, without a checkout.
func (r repository) commitAside(where, subject string) error {
	folder := "."
	if where == "the forge's branch" {
		folder = r.forge.Remote
	}
	commit, err := firstLine(r.world, "-C", folder, "-c", "user.name=Reviewer", "-c", "user.email=reviewer@example.com",
		"commit-tree", "-p", branch, "-m", subject, branch+"^{tree}")
	if err != nil {
		return err
	}
	return errorOf(r.git("-C", folder, "branch", "-f", branch, commit))
}

// isSound looks for damage, and for locks of git's.
func (r repository) isSound() error {
	if err := r.prints([]string{"git fsck --no-dangling 2>&1"}, ""); err != nil {
		return err
	}
	return none(gitLocks(r.world))
}

// gitLocks leaves out loop's own locks, which stay.
func gitLocks(w *world) ([]string, error) {
	locks, err := findNamed(w, ".git", "*.lock")
	return slices.DeleteFunc(locks, func(path string) bool { return strings.HasPrefix(path, w.path(".git/loop")+"/") }), err
}

func (r repository) hasOneWorktree() error {
	worktrees, err := gitLines(r.world, "worktree", "list")
	return errors.Join(err, require(len(worktrees) == 1, strings.Join(worktrees, "\n")))
}

func (r repository) noFileHas(folder, text string) error {
	return none(findFiles(r.world, folder, func(path string, _ fs.FileInfo) bool {
		content, _ := os.ReadFile(path)
		return bytes.Contains(content, []byte(text))
	}))
}

func (r repository) hasNotLeaked(secret string) error {
	all, err := r.git("log", "-p", "-m", "--text", "--all")
	if err != nil {
		return err
	}
	prompts, err := findNamed(r.world, "../records", "*.prompt")
	if err != nil {
		return err
	}
	seen := []string{all}
	for _, p := range r.history {
		seen = append(seen, p.said())
	}
	for _, path := range prompts {
		seen = append(seen, r.read("../records/"+filepath.Base(path)))
	}
	return errors.Join(lacks(strings.Join(seen, "\n"), []string{secret}), r.noFileHas(".git", secret))
}

// findFiles returns the files and folders below a folder that match. The folder need not exist.
func findFiles(w *world, folder string, matches func(path string, info fs.FileInfo) bool) ([]string, error) {
	var found []string
	err := filepath.Walk(w.path(folder), func(path string, info fs.FileInfo, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && matches(path, info) {
			found = append(found, path)
		}
		return err
	})
	return found, err
}

func findNamed(w *world, folder, pattern string) ([]string, error) {
	return findFiles(w, folder, func(_ string, info fs.FileInfo) bool {
		matches, _ := filepath.Match(pattern, info.Name())
		return matches
	})
}

// cachedText joins all files of a name in loop's cache folder, which has the worktrees.
func cachedText(w *world, args []string) (string, error) {
	paths, err := findNamed(w, "../cache", args[0])
	if err != nil {
		return "", err
	}
	var all strings.Builder
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		all.Write(text)
	}
	return all.String(), nil
}

func none(found []string, err error) error {
	if len(found) > 0 {
		return fmt.Errorf("there is %q", found)
	}
	return err
}
