package checkout

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// newCheckout makes ~/my code/calc, a link to it, a copy of it and another project. It returns what spells their paths out.
func newCheckout(t *testing.T) (*Checkout, *strings.Replacer) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	root := filepath.Join(home, "my code", "calc")
	for _, file := range []string{
		"my code/calc/.git/HEAD", "my code/calc/plan.md", "my code/calc/web/a.js", "my code/calc/tests/a.py", "my code/calc/.venv/pyvenv.cfg",
		"copy/plan.md", "copy/web/a.js", "other/.git/HEAD",
	} {
		file = filepath.Join(home, file)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, target := range map[string]string{"link": root, "weblink": filepath.Join(root, "web")} {
		if err := os.Symlink(target, filepath.Join(home, name)); err != nil {
			t.Skip(err)
		}
	}
	return Around(filepath.Join(root, "plan.md")), strings.NewReplacer("ROOT", root, "LINK", home+"/link", "BESIDE", home)
}

func TestCommandsAreMadeRelative(t *testing.T) {
	for command, want := range map[string]string{
		`cd "ROOT" && go test ./...`:                            `go test ./...`,
		`cd LINK/ && go test`:                                   `go test`,
		`cd ~/my\ code/calc/web && npm test`:                    `cd web && npm test`,
		`cd "$HOME/my code/calc" && make`:                       `make`,
		`cd ~/weblink && npm test`:                              `cd web && npm test`,
		`cd ../calc && make`:                                    `make`,
		`cd BESIDE/copy/web && npm test`:                        `cd web && npm test`,
		`cd LINK/.worktrees/sum/web && npm test`:                `cd web && npm test`,
		`cd LINK/web && npm test && cd LINK && make`:            `cd web && npm test && cd .. && make`,
		`(cd LINK/web && node LINK/web/a.js) && sh LINK/a.sh`:   `(cd web && node ./a.js) && sh ./a.sh`,
		`cd web && sh 'ROOT/a.sh'`:                              `cd web && sh '../a.sh'`,
		`go -C LINK/web test LINK/web/...`:                      `go -C web test ./...`,
		`make -CLINK test`:                                      `make -C. test`,
		`pytest --rootdir=LINK "ROOT"/tests/*.py LINK/a.py::b`:  `pytest --rootdir=. "."/tests/*.py ./a.py::b`,
		`PYTHONPATH=LINK/src:LINK/lib pytest`:                   `PYTHONPATH="$PWD"/src:"$PWD"/lib pytest`,
		`LINK/bin/calc < LINK/in | diff - $(ls LINK/out)`:       `./bin/calc < ./in | diff - $(ls ./out)`,
		`sh -c 'cd LINK/web && cat LINK/a'`:                     `sh -c 'cd web && cat ../a'`,
		`cd LINK && gofmt -l <changed>`:                         `gofmt -l <changed>`,
		`cd "$(mktemp -d)" && LINK/bin/calc`:                    `worktree="$PWD" && cd "$(mktemp -d)" && "$worktree"/bin/calc`,
		`cd /Users/ann/code/calculator && go test`:              `go test`,
		`cd /Users/ann/code/web && go test`:                     `go test`,
		`cd /Users/ann/code/calculator/web && npm test`:         `cd web && npm test`,
		`cd /srv/calc/new && npm test`:                          `cd new && npm test`,
		`cd C:\Users\ann\calc\web && npm test`:                  `cd web && npm test`,
		`make -C /Users/ann/sums test`:                          `make -C . test`,
		`pytest /Users/ann/sums/tests/a.py`:                     `pytest ./tests/a.py`,
		`LINK/.venv/bin/pytest`:                                 `LINK/.venv/bin/pytest`,
		`/bin/sh a.sh LINKED /api/web ~/.config/web >/dev/null`: `/bin/sh a.sh LINKED /api/web ~/.config/web >/dev/null`,
		`mkdir /tmp/absent && cd /tmp/absent && true`:           `mkdir /tmp/absent && cd /tmp/absent && true`,
	} {
		c, paths := newCheckout(t)
		command = paths.Replace(command)
		c.Learn([]string{command})
		got, err := c.Command(command)
		if got != paths.Replace(want) || err != nil {
			t.Errorf("%s\n got %s (%v)\nwant %s", command, got, err, want)
		}
	}
}

func TestOneCommandTellsWhereAnotherLeads(t *testing.T) {
	c, _ := newCheckout(t)
	const command = "cd /srv/sums/new && npm test"
	c.Learn([]string{command, "cd /srv/sums && go test"})
	if got, _ := c.Command(command); got != "cd new && npm test" {
		t.Errorf("got %s", got)
	}
}

func TestAnotherProjectIsNotTakenForTheCheckout(t *testing.T) {
	c, _ := newCheckout(t)
	for _, command := range []string{"cd ~/other && go test", "make -C ~/other test", "cd ~ && pytest"} {
		c.Learn([]string{command})
		if got, err := c.Command(command); err == nil {
			t.Errorf("%s would run as %s", command, got)
		}
	}
}

func TestProseIsMadeRelative(t *testing.T) {
	c, paths := newCheckout(t)
	c.Learn([]string{"cd /srv/sums && go test"})
	got := c.Text(paths.Replace("Edit `ROOT/web/a.js` and /srv/sums/b.js in ~/link.\nRun: `cd /srv/sums && go test`\n```sh\ncd LINK/web\n```\nGET /web/a"))
	want := "Edit `web/a.js` and b.js in ..\nRun: `go test`\n```sh\ncd web\n```\nGET /web/a"
	if got != want {
		t.Errorf("got %q", got)
	}
}
