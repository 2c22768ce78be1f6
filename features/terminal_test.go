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
)

// terminalSteps drive a shell in tmux, on a server of the scenario's own.
func terminalSteps(v vocabulary, w *world) {
	tmux := func(args ...string) (string, error) {
		options := []string{"-u", "-f", os.DevNull, "-S", filepath.Join(w.scratch, "tmux")}
		cmd := exec.CommandContext(context.Background(), "tmux", append(options, args...)...)
		cmd.Dir = w.project
		cmd.Env = append(slices.Clone(w.env), "LANG=C.UTF-8", "SHELL=/bin/sh")
		out, err := cmd.CombinedOutput()
		if err != nil {
			err = errors.Join(err, errors.New(string(out)))
		}
		return string(out), err
	}
	v.step(`a terminal of {n} by {n}`, func(width, height string) error {
		w.cleanups = append(w.cleanups, func() { _, _ = tmux("kill-server") })
		return errorOf(tmux("new-session", "-d", "-x", width, "-y", height, "sh", "-i"))
	})
	v.step("I type `(.*)`", func(text string) error {
		if _, err := tmux("send-keys", "-l", text); err != nil {
			return err
		}
		return errorOf(tmux("send-keys", "Enter"))
	})
	v.step(`I press (.*)`, func(keys string) error {
		return errorOf(tmux(append([]string{"send-keys"}, strings.Fields(keys)...)...))
	})
	v.step("the screen shows `(.*)`", func(text string) error {
		var missing error
		err := eventually("the screen shows it", func() bool {
			screen, err := tmux("capture-pane", "-p")
			missing = errors.Join(err, contains(screen, text))
			return missing == nil
		})
		return errors.Join(err, missing)
	})
	v.step(`the bell has rung`, func() error {
		return eventually("the bell rings", func() bool {
			rung, _ := tmux("display-message", "-p", "#{window_bell_flag}")
			return words(rung) == "1"
		})
	})
	v.step(`the terminal is as it was`, func() error {
		const format = "alternate #{alternate_on} mouse #{mouse_any_flag} cursor #{cursor_flag} title #{pane_title}"
		modes, err := tmux("display-message", "-p", format)
		if strings.Contains(modes, "taken over") {
			return errors.New("an escape sequence set the title")
		}
		return errors.Join(err, contains(modes, "alternate 0 mouse 0 cursor 1"))
	})
}
