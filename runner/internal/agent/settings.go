package agent

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

// This file has helpers for reading the settings of agent programs.

const maxSettingsBytes = 16 << 20

// dirFromEnv returns the folder that a variable names, or else the usual one within the user's home.
func dirFromEnv(variable, usual string) string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(variable), filepath.Join(home, usual))
}

// readJSON fills in what it can from a file, and returns its path.
func readJSON(into any, folder, name string) (path string) {
	path = filepath.Join(folder, name)
	_ = json.Unmarshal(readSmall(path, maxSettingsBytes), into)
	return path
}

func keyIn(path string) string { return "the key in " + abbreviateHome(path) }

func abbreviateHome(path string) string {
	home, _ := os.UserHomeDir()
	if rel, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(rel) {
		return filepath.Join("~", rel)
	}
	return path
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// readSmall returns a regular file up to a size, or nothing. Opening a pipe would block.
func readSmall(path string, size int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	src, _ := io.ReadAll(io.LimitReader(f, size))
	return src
}
