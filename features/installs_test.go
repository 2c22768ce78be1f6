//go:build real

package features

import (
	"os"
	"path"
	"strings"
	"testing"

	"github.com/cucumber/godog"
)

// TestRealInstalls runs installs/*.feature, whose projects install from the package registries. No agent program runs in them.
func TestRealInstalls(t *testing.T) {
	folder := os.Getenv("LOOP_TOOLS")
	if folder == "" {
		t.Fatal(`LOOP_TOOLS is not set; use "make test-real"`)
	}
	// The sandbox allows all of the temporary folders, which would hide a write to another worktree.
	scratch, err := os.MkdirTemp(folder, "installs-") //nolint:usetesting // See above.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(scratch)

	runSuite(t, "installs", scratch, func(s *godog.ScenarioContext, w *world) {
		s.Step(`^the real ([\w -]+), with the package registries$`, func(programs string) error {
			w.env = append(w.env, registrySettings()...)
			return w.installReal(folder, strings.Fields(programs)...)
		})
	})
}

// registryVariables has patterns for the variables by which a package manager finds and trusts its registry.
const registryVariables = "*_PROXY *_CA_BUNDLE *_CA_CERTS SSL_CERT_* PIP_* UV_* NPM_CONFIG_* CARGO_HTTP_* CARGO_REGISTRIES_* MAVEN_OPTS JAVA_TOOL_OPTIONS"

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
