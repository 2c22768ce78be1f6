package agent

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheTurnsOwnFilesMayBeTouched(t *testing.T) {
	turn, outside := newTurn(t), t.TempDir()
	if err := errors.Join(os.Symlink(outside, filepath.Join(turn.Dir, "out")), os.Symlink(outside+"/new", filepath.Join(turn.Dir, "dangling"))); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		turn.Dir + "/new/file.go": true, "file.go": true, turn.Private + "/QUESTION.md": true, ".github/ci.yml": true,
		outside + "/file": false, turn.Dir + "-other/file": false, "../file": false, ".git": false, "sub/.GIT/config": false,
		"out/new/file": false, "out/../file": false, "dangling": false,
	} {
		if turn.mayTouch(path) != want {
			t.Errorf("%s: want %t", path, want)
		}
	}
}

func TestOnlyTestsMayBeRun(t *testing.T) {
	turn := newTurn(t)
	turn.Commands = []string{"go test", `CI=1 sh "$HOME/check.sh"`}
	for command, want := range map[string]bool{
		`go test`: true,
		`go test ./... -run 'A|B' "-v" 2>&1 | tail -n 20`: true,
		`cd '` + turn.Dir + `' && go test; go test -v`:    true,
		`cd sub && CI=1 sh "$HOME/check.sh" a`:            true,

		``: false, `go test '`: false, `go testx`: false, `go vet`: false, `X=1 go test`: false,
		`go test && touch x`: false, "go test\ntouch x": false, `go test | tee x`: false, `go test | tail x`: false,
		`go test > x`: false, `go test &`: false, `go test "$(touch x)"`: false, "go test `touch x`": false, `go test <(touch x)`: false,
		`go test $X`: false, `(touch x)`: false, `cd / && go test`: false, `cd .. && go test`: false, `cd ~ && go test`: false, `cd - && go test`: false,
	} {
		if turn.mayRun(command) != want {
			t.Errorf("%s: want %t", command, want)
		}
	}
}
