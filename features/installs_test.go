//go:build real

package features

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cucumber/godog"
)

// TestRealInstalls runs installs/*.feature, whose projects install from the package registries. No agent program runs in them.
func TestRealInstalls(t *testing.T) {
	if toolsFolder == "" {
		t.Fatal(`LOOP_TOOLS is not set; use "make test-real"`)
	}
	// The sandbox allows all of the temporary folders, which would hide a write to another worktree.
	scratch, err := os.MkdirTemp(toolsFolder, "installs-") //nolint:usetesting // See above.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(scratch)

	runSuite(t, "installs", scratch, func(s *godog.ScenarioContext, w *world) {
		v := vocabulary{s}
		realProjectSteps(v, w)
		v.step(`the real {word}, with the package registries`, func(program string) error {
			w.env = append(w.env, registrySettings()...)
			return linkPinned(w, program)
		})
		v.step(`a Java project that (mvn|gradle) builds`, func(tool string) error { return startJavaProject(w, tool) })
		v.step(`I have made and activated a virtual environment`, func() error {
			w.env = append(w.env, "VIRTUAL_ENV="+w.path(".venv"), "PATH="+w.path(".venv/bin")+":"+w.getenv("PATH"))
			return errorOf(w.sh("python3 -m venv .venv"))
		})
	})
}

// startJavaProject shares the user's downloads, since Java finds its home folder without asking HOME.
func startJavaProject(w *world, tool string) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	for _, name := range []string{".m2", ".gradle"} {
		if err := os.MkdirAll(filepath.Join(home, name), 0o700); err != nil {
			return err
		}
		if err := os.Symlink(filepath.Join(home, name), w.path("~/"+name)); err != nil {
			return err
		}
	}
	w.env = append(w.env, "SPEAKS=java", "BUILDS="+tool, "JDK_JAVA_OPTIONS="+os.Getenv("JDK_JAVA_OPTIONS"))
	if err := errors.Join(linkSystem(w, "java", "dirname", "expr", "xargs"), copyLanguages(w)); err != nil {
		return err
	}
	return w.startProject()
}

// registryVariables has patterns for the variables by which a package manager finds and trusts its registry.
const registryVariables = `*_PROXY *_CA_BUNDLE *_CA_CERTS SSL_CERT_* PIP_* UV_* NPM_CONFIG_*
	CARGO_HTTP_* CARGO_REGISTRIES_* MAVEN_OPTS JAVA_TOOL_OPTIONS`

func registrySettings() []string {
	var settings []string
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		for pattern := range strings.FieldsSeq(registryVariables) {
			if matches, _ := path.Match(pattern, strings.ToUpper(name)); matches {
				settings = append(settings, variable)
				break
			}
		}
	}
	return settings
}
