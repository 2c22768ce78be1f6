package agent

import (
	"regexp"
	"slices"
)

// A rawInput is the arguments of an ACP agent's tool. The protocol leaves their names and shapes to the agent.
type rawInput map[string]any

var namesPath = regexp.MustCompile(`(?i)(?:paths?|dir|directory)$|^(?:files?|file_?name|cwd|source|destination)$`)

// paths returns the arguments that, by their names, are files or folders.
func (in rawInput) paths() (paths []string) {
	for name, value := range in {
		if namesPath.MatchString(name) {
			paths = append(paths, stringsIn(value)...)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" })
}

// stringsIn returns the strings of a JSON value that is one, or a list of them.
func stringsIn(value any) (all []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			all = append(all, stringsIn(item)...)
		}
	}
	return all
}

// folder returns where a command is to run, or "".
func (in rawInput) folder() string {
	for _, name := range []string{"workdir", "working_dir", "dir_path", "directory", "cwd"} {
		if folder, _ := in[name].(string); folder != "" {
			return folder
		}
	}
	return ""
}
