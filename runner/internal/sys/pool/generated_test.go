package pool_test

import (
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestWhatSetupGeneratesIsNeverStale(t *testing.T) {
	t.Parallel()
	const install = `echo install >> "$NOTES"; mkdir -p node_modules/dep; touch node_modules/dep/index`
	const lazily = `test -d node_modules/gen || cp -r schema node_modules/gen`
	for name, c := range map[string]struct {
		setup    []string
		installs string
	}{
		"in one command":         {[]string{install + "; " + lazily}, "install install"},
		"after the install":      {[]string{install, lazily}, "install"},
		"into an installed file": {[]string{install, lazily + "; cat schema/* >> node_modules/dep/index"}, "install install"},
		"after a build":          {[]string{install + "; touch out.gen", "test -e out.gen && { " + lazily + "; }"}, "install install install"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, gittest.Files{".gitignore": "node_modules\n*.gen\n", "schema/a": "1", "schema/b": "2"})
			p.settings.Test.Setup = c.setup
			p.at(p.start(), p.commit(""))
			p.at(p.start(), p.commit(""))
			s := p.at(p.start(), p.commit("git rm -q schema/b; echo 3 > schema/a"))
			p.prints(s.Dir, `cat node_modules/gen/* "$NOTES"`, "3 "+c.installs)
		})
	}
}

func TestAnInstallHoldsUntilItsManifestsChange(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{".gitignore": "node_modules\n"})
	p.settings.Test.Setup = []string{`echo install >> "$NOTES"; mkdir -p node_modules; touch node_modules/a`}
	p.at(p.start(), p.commit(""))
	s := p.at(p.start(), p.commit("touch code"))
	p.prints(s.Dir, `touch node_modules/kept; cat "$NOTES"`, "install")
	p.prints(p.at(p.start(), p.commit("touch yarn.lock")).Dir, `ls node_modules; cat "$NOTES"`, "a kept install install")
}
