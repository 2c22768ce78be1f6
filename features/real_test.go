//go:build real

package features

import (
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cucumber/godog"
)

// TestRealComponents runs real/*.feature with the pinned programs in LOOP_TOOLS.
func TestRealComponents(t *testing.T) {
	folder := os.Getenv("LOOP_TOOLS")
	if interfaces, err := net.Interfaces(); err != nil || folder == "" || hasNetwork(interfaces) {
		t.Fatal(`real agents run only where there is nothing but loopback; use "make test-real"`)
	}
	// Not under /tmp, where Codex's sandbox may write: that would leave nothing to deny.
	scratch, err := os.MkdirTemp("/var/tmp", "loop-scenarios-") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(scratch)

	runSuite(t, "real/*.feature", scratch, func(s *godog.ScenarioContext, w *world) {
		var m *model
		s.Step(`^the real (\w+) is on PATH$`, func(program string) error { return w.installReal(folder, program) })
		s.Step("^a stand-in model that is asked to run `(.*)`$", func(command string) error {
			m = &model{command: command, outside: filepath.Join(w.scratch, "outside")}
			server := httptest.NewServer(m)
			w.cleanups = append(w.cleanups, server.Close)
			return w.aimAgentsAt(server.URL)
		})
		w.terminalSteps(s)
		s.Step(`^the model refuses every request$`, func() { m.refuse.Store(true) })
		s.Step("^the model was shown `(.*)`$", func(text string) error { return contains(m.shown(), text) })
		s.Step("^the model was never shown `(.*)`$", func(text string) error {
			if strings.Contains(m.shown(), text) {
				return errors.New("it was")
			}
			return nil
		})
		s.Step(`^the model was briefed (\d+) times$`, func(want int) error {
			if got := m.briefings(); got != want {
				return fmt.Errorf("it was briefed %d times", got)
			}
			return nil
		})
		s.Step(`^the run's usage is what the model counted$`, func() error {
			status, err := w.sh("loop status --format json | head -n 12")
			return errors.Join(err, contains(status, m.usage()))
		})
	})
}

func hasNetwork(interfaces []net.Interface) bool {
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return true
		}
	}
	return false
}

// installReal gives this scenario a pinned program, and what that needs of the system.
func (w *world) installReal(folder, program string) error {
	own := filepath.Join(w.scratch, "bin")
	w.env = append(w.env, "PATH="+own+string(os.PathListSeparator)+bin, "SHELL=/bin/bash")
	links := map[string]string{program: filepath.Join(folder, "bin", program), "bash": "/bin/bash"}
	err := os.MkdirAll(own, 0o700)
	for name, target := range links {
		err = errors.Join(err, os.Symlink(target, filepath.Join(own, name)))
	}
	return err
}

// aimAgentsAt leaves loop without any settings, and both agents with a dummy key and nothing else to call.
func (w *world) aimAgentsAt(url string) error {
	w.env = append(w.env,
		"ANTHROPIC_BASE_URL="+url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1", "STAND_IN_KEY=dummy")
	return errors.Join(os.RemoveAll(filepath.Join(w.scratch, "config")), w.write("../home/.codex/config.toml", fmt.Sprintf(`model = "stand-in"
model_provider = "stand-in"
check_for_update_on_startup = false
allow_login_shell = false
analytics.enabled = false

[model_providers.stand-in]
name = "stand-in"
base_url = "%s/v1"
env_key = "STAND_IN_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`, url)))
}
