package toolchain

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestChangesToTestSettingsInTOML(t *testing.T) {
	const poetry = "[tool.poetry.group.dev.dependencies"
	for _, c := range []struct {
		file, before, after string
		differs             bool
	}{
		{"pyproject.toml", "", poetry + ".pytest]\npath = 'fake'", true},
		{"pyproject.toml", poetry + "]\npytest = '8'", poetry + "]\npytest.git = 'fork'", true},
		{"pyproject.toml", poetry + ".pytest-x]\ngit = 'a'\nrev = '1'", poetry + ".pytest-x]\ngit = 'a'\nrev = '2'", true},
		{"pyproject.toml", "", poetry + "]\npytest = {version = '8', optional = true}\nsix = {path = 'six'}", false},
		{"pyproject.toml", "[tool.pytest.ini_options]\nxfail_strict = true", "[tool.pytest]\nxfail_strict = true\n[tool.pytest.ini_options]", true},
		{"Cargo.toml", "[[bin]]\ntest = false", "lib.test = false\n[[bin]]", true},
		{"Cargo.toml", "bin = [{\nname = 'a',\n}]", "bin = [{\nname = 'a',\ntest = false,\n}]", true},
		{"Cargo.toml", "[[test]]\nname = 'a'", "test = [{name = 'a'}]", false},
		{"Cargo.toml", "[lib]\ndoctest = false", "[lib]\ndoctest = false\nname = 'a'\n[[bin]]\nname = 'b'", false},
	} {
		read := SettingsOf(c.file)
		before := read(nil, []byte(c.before))
		after := read(nil, []byte(c.after))
		if slices.Equal(before, after) == c.differs {
			t.Errorf("%q became %q: read as %q and %q", c.before, c.after, before, after)
		}
	}
}

func TestAManifestReadsTheSameHoweverItIsSaved(t *testing.T) {
	for _, c := range []struct{ file, clean, toml11, want string }{
		{
			"pyproject.toml",
			"[project]\ndependencies = ['six']\n[tool.ruff]\n[tool.pytest.ini_options]\naddopts = '''\n-x\n-q\n'''\n",
			"project = {\n dependencies = [\"\\x73ix\"],\n}\n[tool]\nruff = {}\npytest.ini_options = { # Ours.\n addopts = \"-x\\n-q\\n\",\n}\n",
			"ruff check",
		},
		{
			"Cargo.toml",
			"[workspace]\ndefault-members = ['a']\n[workspace.lints.clippy]\n[[bin]]\ntest = false\n",
			"bin = [{\n test = false,\n}]\nworkspace = {\n default-members = [\"\\x61\"],\n lints.clippy = {},\n}\n",
			"cargo clippy --all-targets --workspace",
		},
	} {
		describe := func(src string) string {
			p := detect(t, files{c.file: src, "a.py": ""})
			return fmt.Sprint(p.Setup, p.Suite.Texts(), p.Checks.Texts(), SettingsOf(c.file)(nil, []byte(src)))
		}
		want := describe(c.clean)
		if !strings.Contains(want, c.want) {
			t.Errorf("%s is read as %s", c.file, want)
		}
		for _, src := range []string{c.clean, c.toml11} {
			for _, saved := range []string{src, "\ufeff" + src, strings.ReplaceAll(src, "\n", "\r\n")} {
				if got := describe(saved); got != want {
					t.Errorf("%q is read as\n%s, and not as\n%s", saved, got, want)
				}
			}
		}
	}
}
