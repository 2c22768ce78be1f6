package toolchain

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
)

// ownBuildFolder, at a worktree's root, takes the builds that the user's settings would send to a shared folder.
const ownBuildFolder = ".loop-build"

// cargoEnv keeps a build from taking another tree's result through a shared folder.
func cargoEnv(w Worktree, _ func(name string) string) []string {
	target, build := w.sharedCargoFolders()
	own := filepath.Join(w.Dir, ownBuildFolder, "cargo")
	var env []string
	if target {
		env = append(env, "CARGO_TARGET_DIR="+own)
	}
	if build {
		env = append(env, "CARGO_BUILD_BUILD_DIR="+own)
	}
	return env
}

// cargoFiles has git ignore the worktree's own build folder, if that is used.
func cargoFiles(w Worktree) map[string][]byte {
	target, build := w.sharedCargoFolders()
	if !target && !build {
		return nil
	}
	return map[string][]byte{filepath.Join(w.Dir, ownBuildFolder, ".gitignore"): []byte("*\n")}
}

// sharedCargoFolders reports whether cargo is told to put its final, and its intermediate, files outside the worktree.
func (w Worktree) sharedCargoFolders() (target, build bool) {
	isOutside := func(from, folder string) bool {
		if filepath.IsAbs(folder) || strings.HasPrefix(folder, "{cargo-cache-home}") {
			return true
		}
		rel, err := filepath.Rel(w.Dir, filepath.Join(from, folder))
		return folder != "" && (err != nil || !filepath.IsLocal(rel))
	}
	target = isOutside(w.Dir, os.Getenv("CARGO_TARGET_DIR")) || isOutside(w.Dir, os.Getenv("CARGO_BUILD_TARGET_DIR"))
	build = isOutside(w.Dir, os.Getenv("CARGO_BUILD_BUILD_DIR"))
	for _, folder := range w.cargoSettingsFolders() {
		for _, name := range []string{"config", "config.toml"} {
			var settings struct {
				Build struct {
					Target string `toml:"target-dir"`
					Build  string `toml:"build-dir"`
				}
			}
			_, _ = toml.DecodeFile(filepath.Join(folder, name), &settings) // Most are not there, and cargo reports a faulty one.
			target = target || isOutside(filepath.Dir(folder), settings.Build.Target)
			build = build || isOutside(filepath.Dir(folder), settings.Build.Build)
		}
	}
	return target, build
}

// cargoSettingsFolders returns where cargo looks for settings when it runs in one of the worktree's projects.
func (w Worktree) cargoSettingsFolders() []string {
	home := places{}
	cargoDefaults(home)
	folders := []string{home.expand("$CARGO_HOME")}
	for dir := w.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Join(dir, ".cargo"))
	}
	for _, name := range w.Checkout.tracked {
		if path.Base(name) == ".cargo" {
			folders = append(folders, filepath.Join(w.Dir, name))
		}
	}
	return folders
}

func forgetCargoBuilds(m move) (touched bool, err error) {
	targets := m.buildFolders("target", cargoToml)
	if len(targets) > 0 {
		targets = append(targets, filepath.Join(m.dir, ownBuildFolder, "cargo"))
	}
	targets = slices.DeleteFunc(targets, func(target string) bool { return !exists(target) })
	for _, target := range targets {
		err = errors.Join(err, removeCargoPrograms(target))
	}
	// Cargo notices an edit to a source file. A build script or a macro may read any other file without telling it.
	isUnnoticed := func(file string) bool { return path.Ext(file) != ".rs" && path.Ext(file) != ".md" }
	if len(targets) == 0 || !slices.ContainsFunc(m.changed, isUnnoticed) {
		return false, err
	}
	now := time.Now()
	for _, file := range m.paths {
		name := filepath.Join(m.dir, file)
		if path.Ext(file) == ".rs" && isRegular(name) {
			err = errors.Join(err, os.Chtimes(name, now, now))
		}
	}
	return true, err
}

// removeCargoPrograms removes the finished programs and libraries, which cargo links there again if the commit still has them.
func removeCargoPrograms(target string) error {
	root, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, folder := range []string{"debug", "release", "debug/examples", "release/examples"} {
		entries, _ := os.ReadDir(filepath.Join(target, folder))
		for _, entry := range entries {
			if entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
				err = errors.Join(err, root.Remove(path.Join(folder, entry.Name())))
			}
		}
	}
	return errors.Join(err, root.RemoveAll("tmp"))
}
