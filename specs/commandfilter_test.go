package specs_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/specs"
)

// loadIn writes documents into a folder that looks like a checkout, and loads them. ROOT stands for that folder.
func loadIn(tb testing.TB, documents map[string]string) *specs.Spec {
	tb.Helper()
	s, err := specs.Load(writeCheckout(tb, documents))
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func writeCheckout(tb testing.TB, documents map[string]string) string {
	tb.Helper()
	root := tb.TempDir()
	if err := os.Mkdir(filepath.Join(root, ".git"), 0o700); err != nil {
		tb.Fatal(err)
	}
	for name, text := range documents {
		if err := os.WriteFile(filepath.Join(root, name), []byte(strings.ReplaceAll(text, "ROOT", root)), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return root
}

func TestEveryCommandOfASpecIsVetted(t *testing.T) {
	s := loadIn(t, map[string]string{
		"tasks.md": "- [ ] 1. Add it\n  - _Test:_ `cd ROOT && go test ./a/`\n" +
			"- [ ] 2. Add more\n  - _Test:_ T1\n" +
			"- [ ] 3. Add the rest\n  - _Test:_ `go test ./... && git push`\n" +
			"- [ ] 4. Add users\n  - _Test:_ it works after `npm run invite:test`, as `npm test` shows\n" +
			"\n## Checkpoints\n\n- After task 1: `make -C ROOT/a check`\n- After task 2: `./deploy.sh test`\n",
		"testing-plan.md": "| # | Type | Applies? | Where it runs |\n|---|---|---|---|\n" +
			"| T1 | Unit | yes | `pytest ROOT/tests` |\n| T2 | Database | yes | `npm run db:reset:test`, `npm test` |\n",
	})
	for _, s := range []*specs.Spec{s, s.Reread(specs.Options{Eager: true})} {
		var got []string
		for _, task := range s.Tasks {
			got = slices.Concat(got, task.Test.Commands, task.Test.RowCommands)
		}
		got = slices.Concat(got, s.Checkpoints[0].Commands, s.Checkpoints[1].Commands, s.Testing.Rows[1].Commands)
		if want := []string{"go test ./a/", "pytest ./tests", "npm test", "make -C a check", "npm test"}; !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
		if !s.Testing.Rows[1].Manual || len(s.Diagnostics) != 3 {
			t.Errorf("a command that is not run must be reported, and keep its row from passing: %v", s.Diagnostics)
		}
	}
}
