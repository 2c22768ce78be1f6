package fs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/packs/fs"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/tool"
)

type (
	args  = packtest.Args
	files = gittest.Files
)

func agentWith(t *testing.T, content files) *packtest.Agent {
	t.Helper()
	return packtest.New(t, fs.Pack(), gittest.New(t, content))
}

func holds(t *testing.T, a *packtest.Agent, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(a.Dir, name)); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestReadGivesARange(t *testing.T) {
	a := agentWith(t, files{"a.txt": "one\ntwo\nthree", "empty": "", "image": "a\x00b", "sub/b": "b"})
	packtest.Equal(t, a.OK("fs/read", args{"path": "a.txt"}), "one\ntwo\nthree")
	packtest.Equal(t, a.OK("fs/read", args{"path": filepath.Join(a.Dir, "a.txt"), "start_line": 2}), "two\nthree")
	packtest.Equal(t, a.OK("fs/read", args{"path": "a.txt", "start_line": 2, "end_line": 2}), "two\n")
	a.OK("fs/read", args{"path": "empty"}, "empty")
	a.Fails(tool.Invalid, "fs/read", args{"path": "a.txt", "start_line": 4}, "has 3 lines")
	a.Fails(tool.Failed, "fs/read", args{"path": "image"}, "binary")
	a.Fails(tool.Failed, "fs/read", args{"path": "sub"}, "fs_list")
	a.Fails(tool.Failed, "fs/read", args{"path": "absent"}, "does not exist")
}

func TestALongFileIsReadInPages(t *testing.T) {
	var long strings.Builder
	for i := range 9000 {
		fmt.Fprintln(&long, "line", i)
	}
	a := agentWith(t, files{"long": long.String(), "wide": strings.Repeat("é", 1<<20) + "\nnext\n"})
	whole, pages := "", 0
	for start, more := 1, true; more && pages < 10; pages++ {
		var page, note string
		page, note, more = strings.Cut(a.OK("fs/read", args{"path": "long", "start_line": start}), "[cut here")
		_, _ = fmt.Sscanf(note, "; go on with start_line %d", &start)
		whole += page
	}
	if whole != long.String() || pages < 2 {
		t.Errorf("%d pages gave %d of %d bytes", pages, len(whole), long.Len())
	}
	a.OK("fs/read", args{"path": "wide"}, "é [line cut]\nnext\n")
}

func TestWriteMakesFoldersAndKeepsModesAndLinks(t *testing.T) {
	a := agentWith(t, files{"run.sh": "old"})
	gittest.Sh(t, a.Dir, "chmod 775 run.sh && ln -s run.sh link")
	a.OK("fs/write", args{"path": "a/b/c.txt", "content": ""})
	holds(t, a, "a/b/c.txt", "")
	a.OK("fs/write", args{"path": "link", "content": "new"})
	holds(t, a, "run.sh", "new")
	packtest.Equal(t, gittest.Sh(t, a.Dir, "ls -l run.sh | cut -c1-10; readlink link"), "-rwxrwxr-x\nrun.sh")
	a.Fails(tool.Failed, "fs/write", args{"path": "a", "content": "x"}, "folder")
	a.Fails(tool.Failed, "fs/write", args{"path": "run.sh/x", "content": "x"}, "not a directory")
	packtest.Equal(t, gittest.Sh(t, a.Dir, "git ls-files --others"), "a/b/c.txt\nlink")
}

func TestEdit(t *testing.T) {
	for name, c := range map[string]struct {
		before, old, new, after string
		all                     bool
		code                    tool.Code
	}{
		"unique":       {before: "a b c", old: "b", new: "x", after: "a x c"},
		"all":          {before: "a a", old: "a", new: "aa", all: true, after: "aa aa"},
		"removal":      {before: "a b", old: " b", after: "a"},
		"absent":       {before: "a", old: "b", code: tool.Conflict},
		"twice":        {before: "a a", old: "a", code: tool.Conflict},
		"overlapping":  {before: "aaa", old: "aa", code: tool.Conflict},
		"no text":      {before: "a", new: "b", code: tool.Invalid},
		"no change":    {before: "a", old: "a", new: "a", code: tool.Invalid},
		"LF for CRLF":  {before: "a\r\nb\r\n", old: "a\nb", new: "x\ny", after: "x\r\ny\r\n"},
		"CRLF as is":   {before: "a\r\nb\r\n", old: "a\r\nb", new: "x\r\ny", after: "x\r\ny\r\n"},
		"a line added": {before: "a\r\nb\r\n", old: "a", new: "a\nx", after: "a\r\nx\r\nb\r\n"},
		"from an end":  {before: "a\r\nb\r\n", old: "\nb", after: "a\r\n"},
		"mostly CRLF":  {before: "a\r\nb\r\nc\nd", old: "c\nd", new: "x\ny", after: "a\r\nb\r\nx\ny"},
		"mostly LF":    {before: "a\nb\nc\r\nd", old: "c\nd", new: "x\ny", after: "a\nb\nx\r\ny"},
		"not UTF-8":    {before: "\xe9 a", old: "a", new: "b", after: "\xe9 b"},
	} {
		t.Run(name, func(t *testing.T) {
			a := packtest.New(t, fs.Pack(), t.TempDir())
			gittest.Write(t, a.Dir, files{"f": c.before})
			a.Fails(c.code, "fs/edit", args{"path": "f", "old_text": c.old, "new_text": c.new, "all": c.all})
			if c.code != "" {
				c.after = c.before
			}
			holds(t, a, "f", c.after)
		})
	}
}

func TestMoveAndDelete(t *testing.T) {
	a := agentWith(t, files{"a": "a", "b": "b", "dir/c": "c"})
	a.Fails(tool.Conflict, "fs/move", args{"from": "a", "to": "b"}, "exists")
	a.Fails(tool.Invalid, "fs/move", args{"from": "dir", "to": "dir/in/deep"}, "itself")
	a.Fails(tool.Failed, "fs/move", args{"from": "absent", "to": "made/x"}, "does not exist")
	a.OK("fs/move", args{"from": "dir", "to": "new/place"})
	holds(t, a, "new/place/c", "c")
	a.Fails(tool.Invalid, "fs/delete", args{"path": "new"}, "recursive")
	a.OK("fs/delete", args{"path": "new", "recursive": true})
	a.OK("fs/delete", args{"path": "a"})
	a.Fails(tool.Failed, "fs/delete", args{"path": "a"}, "does not exist")
	a.Fails(tool.Denied, "fs/delete", args{"path": ".", "recursive": true})
	packtest.Equal(t, gittest.Sh(t, a.Dir, "ls -A | sort"), ".git\nb")
}

func TestListDoesNotEnterIgnoredFolders(t *testing.T) {
	a := agentWith(t, files{".gitignore": "deps/\n", "deps/x/y": "", "src/a/b/c": "", "z": ""})
	gittest.Sh(t, a.Dir, "ln -s src link && mkdir void")
	packtest.Equal(t, a.OK("fs/list", args{"depth": 1}), ".gitignore\ndeps/ (ignored)\nlink -> src\nsrc/\nvoid/\nz\n")
	packtest.Equal(t, a.OK("fs/list", args{"path": "src"}), "src/a/\nsrc/a/b/\n")
	packtest.Equal(t, a.OK("fs/list", args{"path": "deps"}), "deps/x/\ndeps/x/y\n")
	a.OK("fs/list", args{"path": "void"}, "empty")
	a.Fails(tool.Failed, "fs/list", args{"path": "absent"}, "does not exist")
}

func TestSearchSkipsIgnoredAndBinaryFiles(t *testing.T) {
	a := agentWith(t, files{
		".gitignore": "deps/\n*.log\n", "deps/d.go": "needle", "x.log": "needle", "image": "needle\x00",
		"a.go": "hay\r\nneedle 1\r\n", "src/b.txt": "needle 2", "lib/.gitignore": "*.out", "lib/x.out": "needle",
	})
	gittest.Sh(t, a.Dir, "git init -q lib && echo needle 3 > src/new.go && echo needle > .git/note")
	packtest.Equal(t, a.OK("fs/search", args{"pattern": "needle"}), "a.go:2:needle 1\nsrc/b.txt:1:needle 2\nsrc/new.go:1:needle 3\n")
	packtest.Equal(t, a.OK("fs/search", args{"pattern": `\d$`, "glob": "*.go"}), "a.go:2:needle 1\nsrc/new.go:1:needle 3\n")
	packtest.Equal(t, a.OK("fs/search", args{"pattern": "needle", "glob": "src/**/*.txt"}), "src/b.txt:1:needle 2\n")
	packtest.Equal(t, a.OK("fs/search", args{"pattern": "needle", "path": "deps"}), "deps/d.go:1:needle\n")
	packtest.Equal(t, a.OK("fs/search", args{"pattern": "(?i)NEEDLE", "path": "x.log"}), "x.log:1:needle\n")
	a.OK("fs/search", args{"pattern": "needle", "path": "lib"}, "no match")
}

func TestLongResultsSayThatTheyAreCut(t *testing.T) {
	a := packtest.New(t, fs.Pack(), t.TempDir())
	many := files{"wide": strings.Repeat("x", 5000) + "needle" + strings.Repeat("x", 5000)}
	for i := range 300 {
		many[fmt.Sprintf("%0200d", i)] = "hay"
	}
	gittest.Write(t, a.Dir, many)
	for id, arguments := range map[string]args{"fs/list": nil, "fs/search": {"pattern": "hay"}} {
		if r := a.Call(id, arguments); r.Cut > 0 || !strings.Contains(r.Text, "[cut here") {
			t.Errorf("%s did not cut its own output: %.200s", id, r)
		}
	}
	if text := a.OK("fs/search", args{"pattern": "needle"}, "wide:1:…x", "xneedlex", "x…"); len(text) > 400 {
		t.Errorf("one match took %d bytes", len(text))
	}
}

func TestReadingDoesNotGrantWriting(t *testing.T) {
	a := packtest.New(t, fs.Pack(), t.TempDir(), "fs/reading")
	var ids []string
	for _, granted := range a.Set.Tools() {
		ids = append(ids, granted.ID)
	}
	packtest.Equal(t, strings.Join(ids, " "), "fs/list fs/read fs/search")
	a.Fails(tool.Denied, "fs/write", args{"path": "a", "content": ""})
}

func TestMalformedInput(t *testing.T) {
	a := agentWith(t, files{"a": "a"})
	for id, calls := range map[string][]args{
		"fs/read":   {{}, {"path": 1}, {"path": "a\x00"}, {"path": "a", "more": 1}, {"path": "a", "start_line": -1}, {"path": "a", "start_line": 3, "end_line": 2}},
		"fs/write":  {{"path": "a"}, {"path": strings.Repeat("a/", 5000), "content": ""}},
		"fs/edit":   {{"path": "a", "old_text": "a"}},
		"fs/move":   {{"from": "a"}},
		"fs/list":   {{"depth": -1}},
		"fs/search": {{"pattern": "("}, {"pattern": ""}, {"pattern": "a", "glob": "["}},
	} {
		for _, arguments := range calls {
			a.Fails(tool.Invalid, id, arguments)
		}
	}
	holds(t, a, "a", "a")
	a.Dir = ""
	a.Fails(tool.Failed, "fs/list", nil, "no worktree")
}

func TestConcurrentEditsLoseNothing(t *testing.T) {
	const n = 40
	var before strings.Builder
	for i := range n {
		fmt.Fprintln(&before, "old", i)
	}
	a := agentWith(t, files{"f": before.String()})
	gittest.Sh(t, a.Dir, "ln -s f link")
	counts := a.Race(n, "fs/edit", func(i int) args {
		return args{"path": []string{"f", "link"}[i%2], "old_text": fmt.Sprintf("old %d\n", i), "new_text": fmt.Sprintf("new %d\n", i)}
	})
	packtest.Equal(t, counts[""], n)
	holds(t, a, "f", strings.ReplaceAll(before.String(), "old", "new"))
}

func TestAnotherProgramNeverSeesHalfAWrite(t *testing.T) {
	const size = 200_000
	a := agentWith(t, files{"f": strings.Repeat("a", size)})
	done := make(chan struct{})
	var reader sync.WaitGroup
	reader.Go(func() {
		for {
			if seen, err := os.ReadFile(filepath.Join(a.Dir, "f")); len(seen) != size {
				t.Errorf("saw %d bytes (%v)", len(seen), err)
				return
			}
			select {
			case <-done:
				return
			default:
			}
		}
	})
	counts := a.Race(10, "fs/write", func(int) args { return args{"path": "f", "content": strings.Repeat("b", size)} })
	close(done)
	reader.Wait()
	packtest.Equal(t, counts[""], 10)
}
