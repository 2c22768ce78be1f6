package agent

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/lazy"
)

// A rawInput is the arguments of an ACP agent's tool. The protocol leaves their names and shapes to the agent.
type rawInput map[string]any

var namesPath = lazy.Compile(`(?i)(?:paths?|dir|directory)$|^(?:files?|file_?name|cwd|source|destination)$`)

// paths returns the arguments that, by their names, are files or folders.
func (in rawInput) paths() (paths []string) {
	for name, value := range in {
		if namesPath.MatchString(name) {
			paths = append(paths, texts(value)...)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" })
}

// texts returns the strings of a JSON value that is one, or a list of them.
func texts(value any) (all []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			all = append(all, texts(item)...)
		}
	}
	return all
}

var (
	plainWord   = lazy.Compile(`^[\w@%+=:,./-]+$`)
	shellPrefix = lazy.Compile(`^(?:(?:/usr)?/bin/)?(?:ba|da|z)?sh (?:-l )?-l?c$`)
)

// shellForms returns a program and its arguments as a shell command; and before that, if it is a shell, its script.
func shellForms(args []string) []string {
	words := slices.Clone(args)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	whole := strings.Join(words, " ")
	if last := len(args) - 1; last > 0 && shellPrefix.MatchString(strings.Join(words[:last], " ")) {
		return []string{args[last], whole}
	}
	return []string{whole}
}
