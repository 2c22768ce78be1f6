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

// ownFiles are those that loop itself has toolchains write.
var ownFiles = language{leftovers: ownBuildFolder + "/", buildFolders: ownBuildFolder + "/"}

// buildEnv returns the variables that keep a build from taking another tree's result, through a cache, a daemon or a shared folder.
func (w Worktree) buildEnv(lookUp func(name string) string) []string {
	extended := func(name, options string) string { return name + "=" + strings.TrimSpace(lookUp(name)+" "+options) }
	env := []string{
		// In its strict mode, Turborepo would keep all of these variables from the tests.
		"TURBO_FORCE=true", "TURBO_ENV_MODE=loose", "TURBO_DAEMON=false",
		"TURBO_REMOTE_CACHE_READ_ONLY=true", // A runner that goes on past old failures looks as if it had passed.
		"NX_SKIP_NX_CACHE=true", "NX_SKIP_REMOTE_CACHE=true", "NX_DAEMON=false",
		// A daemon would keep the sandbox of the worktree that started it.
		extended("GRADLE_OPTS", "-Dorg.gradle.daemon=false -Dorg.gradle.caching=false"),
	}
	if w.Temp != "" {
		env = append(env,
			"TURBO_CACHE_DIR="+filepath.Join(w.Temp, "turbo"),
			"NX_CACHE_DIRECTORY="+filepath.Join(w.Temp, "nx", "cache"),
			"NX_WORKSPACE_DATA_DIRECTORY="+filepath.Join(w.Temp, "nx", "data"))
	}
	target, build := w.sharedCargoFolders()
	own := filepath.Join(w.Dir, ownBuildFolder, "cargo")
	if target {
		env = append(env, "CARGO_TARGET_DIR="+own)
	}
	if build {
		env = append(env, "CARGO_BUILD_BUILD_DIR="+own)
	}
	return env
}

func (w Worktree) sharesCargoTarget() bool {
	target, build := w.sharedCargoFolders()
	return target || build
}

// sharedCargoFolders reports whether cargo is told to put its final, and its intermediate, files outside the worktree.
func (w Worktree) sharedCargoFolders() (target, build bool) {
	isOutside := func(from, folder string) bool {
		if !filepath.IsAbs(folder) && !strings.HasPrefix(folder, "{cargo-cache-home}") {
			rel, err := filepath.Rel(w.Dir, filepath.Join(from, folder))
			return folder != "" && (err != nil || !filepath.IsLocal(rel))
		}
		return true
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
	for _, name := range w.Checkout.cargoSettings {
		folders = append(folders, filepath.Join(w.Dir, name))
	}
	return folders
}

// ForgetBuilds is for a worktree that has moved to another commit. It sees to it that its build folders pass nothing
// off as built from that commit. Paths are those of the commit, in order, and changed are the files that the move changed.
// It reports whether it touched tracked files.
func ForgetBuilds(dir string, paths, changed []string) (touched bool, err error) {
	if len(changed) == 0 {
		return false, nil
	}
	var cargoTargets []string
	for _, file := range slices.Concat(paths, changed) {
		folder, name := path.Split(file)
		if name != cargoToml && name != "pom.xml" && name != "build.sbt" {
			continue
		}
		target := filepath.Join(dir, folder, "target")
		_, isTracked := slices.BinarySearch(paths, folder+"target")
		isLinked := exists(target) && followLinks(target) != filepath.Join(followLinks(dir), folder, "target")
		switch {
		case isTracked, isLinked:
		case name == cargoToml:
			cargoTargets = append(cargoTargets, target, filepath.Join(dir, ownBuildFolder, "cargo"))
		default: // Maven leaves the classes and resources whose sources are gone.
			err = errors.Join(err, os.RemoveAll(target))
		}
	}
	slices.Sort(cargoTargets)
	cargoTargets = slices.DeleteFunc(slices.Compact(cargoTargets), func(target string) bool { return !exists(target) })
	for _, target := range cargoTargets {
		err = errors.Join(err, removeCargoPrograms(target))
	}
	// Cargo notices an edit to a source file. A build script or a macro may read any other file without telling it.
	isUnnoticed := func(file string) bool { return path.Ext(file) != ".rs" && path.Ext(file) != ".md" }
	if len(cargoTargets) == 0 || !slices.ContainsFunc(changed, isUnnoticed) {
		return false, err
	}
	now := time.Now()
	for _, file := range paths {
		name := filepath.Join(dir, file)
		if path.Ext(file) == ".rs" && isRegular(name) {
			err = errors.Join(err, os.Chtimes(name, now, now))
		}
	}
	return true, err
}

func isRegular(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular()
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
