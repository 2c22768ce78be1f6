//go:build real

package features

import (
	"os"
	"path/filepath"

	"github.com/cucumber/godog"
)

func init() {
	stepSets = append(stepSets, func(s *godog.ScenarioContext, w *world) {
		s.Step(`^python3 is on PATH, and pytest is not$`, func() error {
			pytest := filepath.Join(w.scratch, "bin", "pytest")
			python := filepath.Join(os.Getenv("LOOP_TOOLS"), "bin", "django-python")
			if err := os.Remove(pytest); err != nil {
				return err
			}
			return os.Symlink(python, filepath.Join(w.scratch, "bin", "python3"))
		})
	})
}
