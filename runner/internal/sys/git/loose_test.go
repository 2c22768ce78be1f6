package git_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

// trace returns a function that gives the git commands which have started since its last call. The test cannot be parallel.
func trace(t *testing.T) func() string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "trace")
	t.Setenv("GIT_TRACE", file)
	return func() string {
		text, _ := os.ReadFile(file)
		_ = os.Remove(file)
		var commands []string
		for line := range strings.Lines(string(text)) {
			if _, command, found := strings.Cut(line, "trace: built-in: git "); found {
				commands = append(commands, strings.Fields(command)[0])
			}
		}
		return strings.Join(commands, " ")
	}
}

// commitText commits a text as the file dir/a.
func commitText(t *testing.T, repo *git.Repo, parent, text string) string {
	t.Helper()
	files := map[string]git.File{"dir/a": must(repo.WriteBlob(t.Context(), []byte(text), git.File{}))}
	return must(repo.Commit(t.Context(), must(repo.Overlay(t.Context(), parent, files)), text, parent))
}

func TestObjectsAreWrittenWithoutAProcess(t *testing.T) {
	repo, head := open(t, nil)
	first := commitText(t, repo, head, "one")
	started := trace(t)
	second := commitText(t, repo, first, "two")
	scratch := must(repo.ScratchCommit(t.Context(), must(repo.Tree(second)), second))
	if got := started(); got != "" {
		t.Errorf("started %s", got)
	}
	if got := gittest.Sh(t, repo.Root, "git fsck --strict --no-dangling; find .git/objects -name 'tmp*'; git show "+scratch+":dir/a"); got != "two" {
		t.Errorf("got %q", got)
	}
}

func TestACommitIsTheOneThatGitWouldMake(t *testing.T) {
	for name, c := range map[string]struct{ setUp, message, date string }{
		"plain":              {message: "Subject\n\n# Body  \n\n\n"},
		"no last line break": {message: "Sübject"},
		"another author":     {setUp: `git config author.name ' "Ä <b>. '; git config committer.email c@example.com`, message: "a\n"},
		"an encoding":        {setUp: "git config i18n.commitEncoding ISO-8859-1", message: "a\n"},
		"not UTF-8":          {message: "caf\xe9\n"},
		"a fixed date":       {message: "a\n", date: "1000000000 +0530"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.date != "" {
				t.Setenv("GIT_AUTHOR_DATE", c.date)
			}
			repo, head := open(t, gittest.Files{"message": c.message})
			gittest.Sh(t, repo.Root, c.setUp)
			got := must(repo.Commit(t.Context(), must(repo.Tree(head)), c.message, head, head))
			want := gittest.Sh(t, repo.Root, `
				export GIT_AUTHOR_DATE="${GIT_AUTHOR_DATE:-$(git log -1 --format=%aI `+got+`)}" GIT_COMMITTER_DATE="$(git log -1 --format=%cI `+got+`)"
				git commit-tree -p HEAD -p HEAD HEAD^{tree} < message 2> /dev/null`)
			if got != want {
				t.Error(gittest.Sh(t, repo.Root, "git cat-file commit "+got+"; git cat-file commit "+want))
			}
		})
	}
}

func TestACommitOfAMissingObjectIsRefused(t *testing.T) {
	t.Parallel()
	repo, head := open(t, gittest.Files{"a": ""})
	tree := must(repo.Tree(head))
	missing := strings.Repeat("1", 40)
	for _, ids := range [][2]string{{missing, head}, {tree, missing}, {head, head}, {tree, tree}} {
		if _, err := repo.Commit(t.Context(), ids[0], "a\n", ids[1]); err == nil {
			t.Errorf("committed the tree %s on %s", ids[0], ids[1])
		}
	}
}

func TestObjectsOfASharedRepositoryGetItsPermissions(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such permissions")
	}
	repo, _ := open(t, nil)
	gittest.Sh(t, repo.Root, "git config core.sharedRepository 0640")
	blob := must(repo.WriteBlob(t.Context(), []byte("shared"), git.File{})).Blob
	if mode := must(os.Stat(filepath.Join(repo.Common, "objects", blob[:2], blob[2:]))).Mode(); mode != 0o440 {
		t.Errorf("its mode is %v", mode)
	}
}

func TestWritingAnOldObjectAgainKeepsItFromBeingPruned(t *testing.T) {
	t.Parallel()
	repo, _ := open(t, nil)
	blob := must(repo.WriteBlob(t.Context(), []byte("old"), git.File{})).Blob
	gittest.Sh(t, repo.Root, "touch -t 200001010000 .git/objects/"+blob[:2]+"/"+blob[2:])
	must(repo.WriteBlob(t.Context(), []byte("old"), git.File{}))
	gittest.Sh(t, repo.Root, "git prune --expire=1.day.ago; git cat-file -e "+blob)
}
