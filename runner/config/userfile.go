package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

var userTemplate = `# Your own settings for loop. A repository's loop.yaml goes over them.

# agent: ` + Presets[0] + `      # or ` + strings.Join(Presets[1:], ", ") + `, or a name below; by default the first on PATH
# agents:
#   mine: {command: [python3, /path/to/agent.py]}
# jobs: 4            # tasks at work at once
# attempts: 3        # failed judgements after which a task is blocked
`

// EnsureUserFile makes the user's own configuration file at path, unless it is
// there: its folder with mode 0700, and the file, all comments, with 0600.
//
// The file names programs to run, so it is refused, as is its folder, where it
// is a symbolic link or belongs to someone else.
func EnsureUserFile(path string) error {
	return ensureUserFile(path, os.Geteuid())
}

func ensureUserFile(path string, user int) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot make the configuration's folder: %w", err)
	}
	if err := checkPrivate(filepath.Dir(path), user); err != nil {
		return err
	}
	// O_EXCL follows no link, not even one that leads nowhere.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return checkPrivate(path, user)
	}
	if err != nil {
		return fmt.Errorf("cannot make the configuration: %w", err)
	}
	_, err = file.WriteString(userTemplate)
	return errors.Join(err, file.Close())
}

func checkPrivate(path string, user int) error {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		return fmt.Errorf("%s is a symbolic link, which could lead to anyone's settings", path)
	case !ownedBy(info, user):
		return fmt.Errorf("%s belongs to another user", path)
	}
	return nil
}
