package git_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

// The names sort differently as files and as folders, and one is such as go-git refuses to walk.
var names = []string{"a", "a.b", "a0", "b\tc"}

func randomPath(random *rand.Rand) string {
	parts := make([]string, 1+random.IntN(3))
	for i := range parts {
		parts[i] = names[random.IntN(len(names))]
	}
	return strings.Join(parts, "/")
}

func TestTreesAreMadeAndComparedAsGitDoes(t *testing.T) {
	t.Parallel()
	repo, base := open(t, gittest.Files{"a/a": "", "a.b": ""})
	plain := must(repo.WriteBlob(t.Context(), []byte("text"), git.File{}))
	kinds := []git.File{{}, {}, plain, {Blob: plain.Blob, Mode: 0o100755}, {Blob: base, Mode: 0o160000}}
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		files := map[string]git.File{}
		for range random.IntN(5) {
			files[randomPath(random)] = kinds[random.IntN(len(kinds))]
		}
		if there := must(repo.Paths(base)); len(there) > 0 {
			files[there[random.IntN(len(there))]] = git.File{}
		}
		script := "export GIT_INDEX_FILE=.git/other; git read-tree " + base
		for _, path := range slices.Sorted(maps.Keys(files)) {
			if file := files[path]; file == (git.File{}) {
				script = strings.Replace(script, base, base+"; git update-index --force-remove '"+path+"'", 1)
			} else {
				script += "; git update-index --add --replace --cacheinfo " + file.Mode.String() + " " + file.Blob + " '" + path + "'"
			}
		}
		tree := must(repo.Overlay(t.Context(), base, files))
		listed := func(command string) string {
			return strings.Join(slices.Sorted(strings.FieldsFuncSeq(gittest.Sh(t, repo.Root, command), func(r rune) bool { return r == 0 })), "|")
		}
		if got, want := strings.Join(must(repo.Paths(tree)), "|"), listed("git ls-tree -r -t -z --name-only "+tree); got != want {
			t.Fatalf("the paths are %q, want %q", got, want)
		}
		if got, want := changed(repo, base, tree), listed("git diff-tree -r -z --name-only "+base+" "+tree); got != want {
			t.Fatalf("the changes are %q, want %q", got, want)
		}
		if want := gittest.Sh(t, repo.Root, script+"; git write-tree"); tree != want {
			t.Fatalf("%s made %s, want %s", script, tree, want)
		}
		base = tree
	}
}

func TestOverlayRefusesWhatNoCheckoutCouldHave(t *testing.T) {
	t.Parallel()
	repo, head := open(t, gittest.Files{"a": ""})
	for _, path := range []string{".GIT/hooks/x", "../a", "a//b", "/a", ""} {
		if _, err := repo.Overlay(t.Context(), head, map[string]git.File{path: must(repo.File(head, "a"))}); err == nil {
			t.Errorf("%q was taken", path)
		}
	}
}
