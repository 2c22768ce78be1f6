//go:build real

package features

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cucumber/godog"
)

// terminalSteps drive a shell in tmux, on a server of the scenario's own.
func (w *world) terminalSteps(s *godog.ScenarioContext) {
	tmux := func(args ...string) (string, error) {
		cmd := exec.CommandContext(context.Background(), "tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(w.scratch, "tmux")}, args...)...)
		cmd.Dir, cmd.Env = w.project, append(slices.Clone(w.env), "LANG=C.UTF-8", "SHELL=/bin/sh")
		out, err := cmd.CombinedOutput()
		if err != nil {
			err = errors.Join(err, errors.New(string(out)))
		}
		return string(out), err
	}
	s.Step(`^a terminal of (\d+) by (\d+)$`, func(width, height string) error {
		w.cleanups = append(w.cleanups, func() { _, _ = tmux("kill-server") })
		return errorOf(tmux("new-session", "-d", "-x", width, "-y", height, "sh", "-i"))
	})
	s.Step("^I type `(.*)`$", func(text string) error {
		return errors.Join(errorOf(tmux("send-keys", "-l", text)), errorOf(tmux("send-keys", "Enter")))
	})
	s.Step(`^I press (.*)$`, func(keys string) error {
		return errorOf(tmux(append([]string{"send-keys"}, strings.Fields(keys)...)...))
	})
	s.Step("^the screen shows `(.*)`$", func(text string) error {
		var missing error
		err := eventually("the screen shows it", func() bool {
			screen, err := tmux("capture-pane", "-p")
			missing = errors.Join(err, contains(screen, text))
			return missing == nil
		})
		return errors.Join(err, missing)
	})
	s.Step(`^the bell has rung$`, func() error {
		return eventually("the bell rings", func() bool {
			rung, _ := tmux("display-message", "-p", "#{window_bell_flag}")
			return words(rung) == "1"
		})
	})
	s.Step(`^the terminal is as it was$`, func() error {
		modes, err := tmux("display-message", "-p", "alternate #{alternate_on} mouse #{mouse_any_flag} cursor #{cursor_flag} title #{pane_title}")
		if strings.Contains(modes, "taken over") {
			return errors.New("an escape sequence set the title")
		}
		return errors.Join(err, contains(modes, "alternate 0 mouse 0 cursor 1"))
	})
}
