package upkeep_test

import (
	"fmt"
	"testing"

	"github.com/loop/loop/runner/app/upkeep"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestInitWritesSettingsThatLoad(t *testing.T) {
	for want, files := range map[string]gittest.Files{
		`[] []`:                {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
		`["go test ./..."] []`: {"go.mod": "", "Makefile": "test:\n"},
		`["make test"] []`:     {"Makefile": "all:\ntest: all\n"},
		`["uv run pytest" "npm run test"] ["uv sync --frozen" "npm ci"]`: {
			"tests/test_a.py": "", "pyproject.toml": "", "uv.lock": "", "package.json": `{"scripts": {"test": "vitest"}}`, "package-lock.json": "",
		},
	} {
		path, err := upkeep.Init(t.Context(), gittest.New(t, files))
		if err != nil {
			t.Fatal(err)
		}
		c, err := config.Load(path)
		if got := fmt.Sprintf("%q %q", c.Test.Suite, c.Test.Setup); got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
