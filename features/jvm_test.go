//go:build real

package features

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/cucumber/godog"
)

func init() {
	stepSets = append(stepSets, func(s *godog.ScenarioContext, w *world) {
		s.Step(`^a Java project that (mvn|gradle) builds$`, w.javaProject)
	})
}

// javaProject shares the user's downloads, since Java finds its home folder without asking HOME.
func (w *world) javaProject(tool string) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	for _, name := range []string{".m2", ".gradle"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(home, name), 0o700), os.Symlink(filepath.Join(home, name), filepath.Join(w.scratch, "home", name)))
	}
	w.env = append(w.env, "SPEAKS=java", "BUILDS="+tool)
	w.env = append(w.env, "JDK_JAVA_OPTIONS=-XX:TieredStopAtLevel=1") // Short runs gain nothing from the second compiler.
	return errors.Join(err, w.lend("java", "dirname", "expr", "xargs"), os.CopyFS(filepath.Join(w.scratch, "languages"), os.DirFS("testdata/languages")), w.startProject())
}
