package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
)

// newHome leaves the test a home, a PATH with the given programs, and no other variable.
func newHome(t *testing.T, programs ...string) string {
	t.Helper()
	needSandbox(t)
	home := folders(t, "bin", "project")
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/bin")
	for _, program := range programs {
		write(t, home+"/bin/"+program, "")
	}
	return home
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
}

// expectInHome compares what is writable in the home, apart from the project.
func expectInHome(t *testing.T, home string, s config.Sandbox, want string) {
	t.Helper()
	var got []string
	for _, path := range Writable(s, home+"/checkout", home+"/project")[1:] {
		if isWithin(home, path) {
			got = append(got, strings.TrimPrefix(path, home+"/"))
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestTheUsualFolders(t *testing.T) {
	home := newHome(t)
	t.Setenv("TMPDIR", home+"/bin")
	if got := Writable(config.Sandbox{}, home, home+"/project"); !slices.Equal(got[:3], []string{home + "/project", home + "/bin", resolve("/tmp")}) {
		t.Errorf("got %q", got)
	}
	if got := Writable(config.Sandbox{Off: true, Write: []string{"new"}}, home, home); got != nil {
		t.Errorf("off: got %q", got)
	}
	if entries, _ := os.ReadDir(home); len(entries) != 2 {
		t.Errorf("without any toolchain, the home has %v", entries)
	}
}

func TestCachesAreMadeOnlyForToolchainsInUse(t *testing.T) {
	home := newHome(t, "go", "cargo", "mvn")
	write(t, home+"/project/go.mod", "")
	write(t, home+"/project/native/core/Cargo.toml", "")
	write(t, home+"/project/build.zig", "")
	write(t, home+"/project/gradlew", "")
	write(t, home+"/.cache/uv/there", "")
	expectInHome(t, home, config.Sandbox{},
		".cache/go-build go/pkg/mod go/pkg/sumdb .cache/uv .cargo/registry .cargo/git .cargo/.package-cache .cargo/.package-cache-mutate .gradle")
}

func TestCachesFollowTheirSettings(t *testing.T) {
	home := newHome(t, "go", "npm", "uv")
	for _, manifest := range []string{"go.mod", "package.json", "pyproject.toml"} {
		write(t, home+"/project/"+manifest, "")
	}
	t.Setenv("XDG_CACHE_HOME", home+"/xdg")
	t.Setenv("GOPATH", home+"/first:"+home+"/second")
	t.Setenv("UV_CACHE_DIR", home+"/uv")
	write(t, home+"/.config/go/env", "GOCACHE="+home+"/built\nGOPATH=/overruled\n")
	write(t, home+"/.npmrc", "cache = ~/npm\n")
	expectInHome(t, home, config.Sandbox{}, "built first/pkg/mod first/pkg/sumdb uv npm xdg/node-gyp")
}

func TestNoCacheOpensUpMoreThanItself(t *testing.T) {
	home := newHome(t, "uv")
	write(t, home+"/project/pyproject.toml", "")
	t.Setenv("PATH", home+"/bin:"+home+"/tool/bin/")
	for _, folder := range []string{"", "/.cache", "/bin", "/tool"} {
		t.Setenv("UV_CACHE_DIR", home+folder)
		expectInHome(t, home, config.Sandbox{}, "")
	}
}

func TestTheSettingsAddPaths(t *testing.T) {
	home := newHome(t)
	write(t, home+"/checkout/file", "")
	if err := os.Symlink(home+"/bin", home+"/checkout/link"); err != nil {
		t.Fatal(err)
	}
	s := config.Sandbox{Write: []string{"~/new/deep", "file", "../beside", home + "/full", "link"}}
	if got := Exemptions(s, home+"/checkout"); len(got) != 5 || got[4] != "tests may write to "+home+"/bin" || exists(home+"/new") {
		t.Errorf("consent must show where a link leads, and make nothing: %q", got)
	}
	expectInHome(t, home, s, "new/deep checkout/file beside full bin")
}
