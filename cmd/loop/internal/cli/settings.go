package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/specs"
)

// optionsFor returns the options that every run of a spec, and every input to one, starts from.
func optionsFor(ctx context.Context, spec *specs.Spec, configFile string) (o runner.Options, err error) {
	root, err := runner.Root(ctx, spec)
	if err != nil {
		return o, err
	}
	o.Config, err = loadSettings(configFile, root)
	if err != nil {
		return o, err
	}
	o.Spec = spec
	o.Kit = standardKit
	o.Cache, err = cacheFolder()
	return o, err
}

// loadSettings reads the repository's settings over the user's, which are made
// on first need unless a file is named in their place.
func loadSettings(userFile, root string) (config.Config, error) {
	if userFile == "" {
		folder, err := userFolder("XDG_CONFIG_HOME", configHome)
		userFile = filepath.Join(folder, "config.yaml")
		if err == nil {
			err = config.EnsureUserFile(userFile)
		}
		if err != nil {
			return config.Config{}, fmt.Errorf("%w; mend that, or name a configuration file with --config", err)
		}
	}
	return existingSettings(userFile, root)
}

// existingSettings is loadSettings for a command that leaves nothing in the user's home.
func existingSettings(userFile, root string) (config.Config, error) {
	files := userSettings(userFile)
	if own := filepath.Join(root, config.FileName); exists(own) {
		files = append(files, own)
	}
	c, err := config.Load(files...)
	c.Plugins = loadPlugins(filepath.Join(root, plugin.Folder))
	return c, err
}

// userSettings returns the user's own file, if there is one.
func userSettings(named string) []string {
	if named != "" {
		return []string{named}
	}
	folder, err := userFolder("XDG_CONFIG_HOME", configHome)
	file := filepath.Join(folder, "config.yaml")
	if err != nil || !exists(file) {
		return nil
	}
	return []string{file}
}

// exists also reports true for a file that cannot be examined, so that reading it gives the reason.
func exists(file string) bool {
	_, err := os.Stat(file)
	return !errors.Is(err, fs.ErrNotExist)
}

// configHome is ~/.config on macOS too, where people keep the settings of command-line tools.
func configHome() (string, error) {
	if runtime.GOOS != "darwin" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".config"), err
}

func cacheFolder() (string, error) {
	folder, err := userFolder("XDG_CACHE_HOME", os.UserCacheDir)
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("there is no place for worktrees: %w; set XDG_CACHE_HOME to a folder that you can write to", err)
	}
	return folder, nil
}

func userFolder(variable string, otherwise func() (string, error)) (string, error) {
	if base := os.Getenv(variable); filepath.IsAbs(base) {
		return filepath.Join(base, "loop"), nil
	}
	base, err := otherwise()
	return filepath.Join(base, "loop"), err
}
