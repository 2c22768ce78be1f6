//go:build real

package testrun

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

func TestRealTypedScriptsRunOnlyTheirFiles(t *testing.T) {
	link := useTools(t)
	for _, c := range []struct{ script, suite string }{
		{"vitest --globals", "npm run test"},
		{"vitest run --globals", "pnpm test"},
		{"vitest run src --globals --coverage && false", "npm test"},
		{"jest --testPathIgnorePatterns=old", "yarn test"},
		{"jest --watchAll --coverage", "npm test"},
	} {
		t.Run(c.script, func(t *testing.T) {
			terminal := runners.Terminal{Dir: gittest.New(t, with(scripts(c.script), gittest.Files{
				"src/a (1).test.js": "test('a', async () => require('fs').writeFileSync('ran', ''))",
				"src/b.test.js":     "test('b', () => { throw 1 })",
			}))}
			out := typeInto(t, terminal, runners.Narrow([]string{link + c.suite}, []string{"src/a (1).test.js"})[0])
			if _, err := os.Stat(filepath.Join(terminal.Dir, "ran")); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
