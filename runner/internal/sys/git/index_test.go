//go:build unix

package git_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

var (
	kept        = []string{"modules/", "cache/"}
	keptIgnored = []string{"modules/", "build/", "**/.tool/state"}
)

// checkedOut returns a worktree of a new repository, in which a script has run before the commit.
func checkedOut(t *testing.T, script string) (repo *git.Repo, w git.Worktree, head string) {
	t.Helper()
	root := gittest.New(t, gittest.Files{"dir/a": "one\n", "dir/b": "two\n", "top": "", ".gitignore": "*.log\n/build/\n.tool/\n"})
	head = gittest.Sh(t, root, "ln -s top link; "+script+"\ngit add -A; git commit -qm more; git rev-parse HEAD")
	repo = must(git.Open(t.Context(), root))
	w = must(repo.Worktrees.Add(t.Context(), filepath.Join(t.TempDir(), "w")))
	renew(t, w, head)
	return repo, w, head
}

func renew(t *testing.T, w git.Worktree, commit string) {
	t.Helper()
	if err := errors.Join(w.Renew(t.Context(), commit, kept, keptIgnored), w.Lend(t.Context(), git.Loan{})); err != nil {
		t.Fatal(err)
	}
}

func TestCommitsThatDifferInContentAreCheckedOutWithoutAProcess(t *testing.T) {
	repo, w, head := checkedOut(t, "rm link; chmod +x dir/b; echo '* text=auto eol=lf' > .gitattributes")
	renew(t, w, commitText(t, repo, head, "first\n"))
	started := trace(t)
	for _, path := range []string{"dir/a", "dir/b", "dir/a", "dir/a"} {
		file := must(repo.WriteBlob(t.Context(), []byte("new\n"), must(repo.File(head, path))))
		commit := must(repo.ScratchCommit(t.Context(), must(repo.Overlay(t.Context(), head, map[string]git.File{path: file})), head))
		gittest.Sh(t, w.Dir, "mkdir -p modules dir/cache; touch modules/a dir/cache/a a.log")
		renew(t, w, commit)
		if got := started(); got != "" {
			t.Errorf("%s: started %s", path, got)
		}
		// diff-files trusts the index, and so shows whether that has the files' new times.
		got := gittest.Sh(t, w.Dir, "git diff-files --name-only; git status --short --ignored; git fsck --no-dangling; cat "+path)
		if got != "?? modules/\nnew" {
			t.Errorf("%s: got %q", path, got)
		}
		started()
	}
}

func TestACheckoutUndoesWhateverWasDone(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"an edit of the same size":     "echo owt > dir/b",
		"an edit that keeps the time":  "touch -r dir/b ../time; echo owt > dir/b; touch -r ../time dir/b",
		"a mode":                       "chmod +x dir/b",
		"a deletion":                   "rm dir/b",
		"a folder in place of a file":  "rm top; mkdir top; touch top/a",
		"another link":                 "ln -sf dir link",
		"a link in place of a folder":  "mv dir ../outside; ln -s ../outside dir",
		"a link in place of a file":    "mv dir/a ../outside/a; ln -s ../../outside/a dir/a",
		"a stray link":                 "ln -s ../outside modules",
		"nested repositories":          "git init -q dir; git init -q nested",
		"a build that is not ignored":  "mkdir dir/build; touch dir/build/a",
		"a build in a folder, as well": "mkdir -p new/build; touch new/build/a",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, w, head := checkedOut(t, "")
			gittest.Sh(t, w.Dir, "mkdir ../outside; echo one > ../outside/a; "+script)
			renew(t, w, commitText(t, repo, head, "new\n"))
			got := gittest.Sh(t, w.Dir, "test ! -L dir; test ! -e dir/.git; git status --short --ignored; cat dir/a dir/b ../outside/a")
			if got != "new\ntwo\none" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestRenewingKeepsIgnoredFilesThatAPatternMatches(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"build/a", ".tool/state", "dir/.tool/state", "new/modules/a"} {
		_, w, head := checkedOut(t, "")
		gittest.Write(t, w.Dir, gittest.Files{file: "", "a.log": ""})
		renew(t, w, head)
		gittest.Sh(t, w.Dir, "test -f "+file+"; test ! -e a.log")
	}
}

func TestRenewingKeepsWhatGitWouldKeep(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	folders := []string{"", "dir/", "new/", "modules/", "cache/", "build/", ".tool/", "state/"}
	someFolder := func() string { return folders[random.IntN(len(folders))] }
	somePaths := func(name string) gittest.Files {
		files := gittest.Files{}
		for range 3 {
			files[someFolder()+someFolder()+someFolder()+name] = ""
		}
		return files
	}
	const list = "find . -name .git -prune -o -type f -print | sort"
	for range 12 {
		tracked := strings.Join(slices.Sorted(maps.Keys(somePaths(".keep"))), " ")
		_, w, head := checkedOut(t, "for f in "+tracked+"; do mkdir -p $(dirname $f); touch $f; git add -f $f; done")
		for range 4 {
			strays := somePaths([]string{"a", "a.log"}[random.IntN(2)])
			gittest.Write(t, w.Dir, strays)
			want := gittest.Sh(t, w.Dir, "git clean -ffdq -e modules/ -e cache/; git clean -ffdqx -e modules/ -e build/ -e '**/.tool/state'; "+list)
			gittest.Write(t, w.Dir, strays)
			renew(t, w, head)
			if got := gittest.Sh(t, w.Dir, list); got != want {
				t.Fatalf("of %q, there is\n%s\nwant\n%s", strays, got, want)
			}
		}
	}
}

func TestACheckoutConvertsAsGitDoes(t *testing.T) {
	t.Parallel()
	const upper = "git config filter.up.smudge 'tr a-z A-Z'; git config filter.up.clean 'tr A-Z a-z'; "
	for name, c := range map[string]struct{ script, want string }{
		"a filter":            {upper + "echo 'a filter=up' > dir/.gitattributes", "$ID$\nX"},
		"the user's filter":   {upper + "mkdir -p .git/info; echo 'a filter=up' > .git/info/attributes", "$ID$\nX"},
		"a global filter":     {upper + `echo 'a filter=up' > .git/mine; git config core.attributesFile "$PWD/.git/mine"`, "$ID$\nX"},
		"line ends":           {"echo 'a eol=crlf' > .gitattributes", "$Id$\r\nx"},
		"the user's line end": {"git config core.autocrlf true; git config core.safecrlf false", "$Id$\r\nx"},
		"ident":               {"echo 'a ident' > .gitattributes", "$Id: "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, w, head := checkedOut(t, "rm link dir/b .gitignore; : > dir/a; "+c.script) // No conversion shows in an empty file.
			renew(t, w, commitText(t, repo, head, "$Id$\nx"))
			if got := gittest.Sh(t, w.Dir, "cat dir/a"); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAttributesThatACommitAddsAreHonoured(t *testing.T) {
	t.Parallel()
	repo, w, head := checkedOut(t, "rm link; touch .gitattributes")
	renew(t, w, commitText(t, repo, head, "a\nb"))
	attributes := must(repo.WriteBlob(t.Context(), []byte("a eol=crlf\n"), git.File{}))
	head = must(repo.ScratchCommit(t.Context(), must(repo.Overlay(t.Context(), head, map[string]git.File{".gitattributes": attributes})), head))
	for _, text := range []string{"", "c\nd"} {
		renew(t, w, commitText(t, repo, head, text))
	}
	if got := gittest.Sh(t, w.Dir, "cat dir/a"); got != "c\r\nd" {
		t.Errorf("got %q", got)
	}
}

func TestADamagedIndexIsNotTrusted(t *testing.T) {
	t.Parallel()
	for _, damage := range []string{": > index", "head -c 100 index > new; mv new index", "LC_ALL=C tr b c < index > new; mv new index"} {
		repo, w, head := checkedOut(t, "")
		gittest.Sh(t, w.Dir+git.StateSuffix, damage)
		gittest.Write(t, w.Dir, gittest.Files{"dir/a": "edited"})
		if got := changed(repo, head, must(w.Snapshot(t.Context(), nil))); got != "dir/a" {
			t.Errorf("%s: got %s", damage, got)
		}
	}
}

func TestASnapshotIsTheTreeThatGitWouldWrite(t *testing.T) {
	for script, want := range map[string]string{
		"echo owt > dir/b; mkdir -p a/b; touch a/b/c a.c a0": "ls-files update-index",
		"chmod +x top; rm link; touch link; ln -sf b dir/a":  "ls-files update-index",
		`printf 'a\r\n' | tee top > new.txt`:                 "ls-files update-index",
		"rm -r dir top; mkdir top; touch dir top/a":          "add ls-files update-index",
		"rm -r dir top link .gitignore .gitattributes":       "add ls-files",
	} {
		_, w, _ := checkedOut(t, "echo '* text=auto' > .gitattributes")
		must(w.Snapshot(t.Context(), nil))
		gittest.Sh(t, w.Dir, script)
		started := trace(t)
		tree := must(w.Snapshot(t.Context(), nil))
		must(w.Ignored(t.Context(), nil))
		if got := started(); got != want {
			t.Errorf("%s: started %s", script, got)
		}
		if gits := gittest.Sh(t, w.Dir, "git add -A 2> /dev/null; git write-tree"); tree != gits {
			t.Errorf("%s: got %s, want %s", script, tree, gits)
		}
	}
}

func TestAHolderThatOnlyLooksCostsNoProcess(t *testing.T) {
	repo, w, head := checkedOut(t, "")
	gittest.Sh(t, w.Dir, "touch -t 200001010000 top; echo edit > dir/a; git status")
	started := trace(t)
	work := must(w.Work(t.Context(), nil))
	if got := started(); got != "ls-files update-index" || changed(repo, head, work.Tree) != "dir/a" {
		t.Errorf("started %s for %+v", got, work)
	}
}
