package runners

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// hasOption reports whether any of the options is among args, with or without "=value".
func hasOption(args []string, options ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(options, name)
	})
}

// optionValue returns the value of the first such option, or "".
func optionValue(args []string, option string) string {
	for i, arg := range args {
		if value, is := strings.CutPrefix(arg, option+"="); is {
			return value
		}
		if arg == option && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}

// withoutOptions returns arguments less some switches, and less some options with their values.
func withoutOptions(args, switches, valued []string) []string {
	var kept []string
	for i := 0; i < len(args); i++ {
		switch {
		case slices.Contains(valued, args[i]):
			i++
		case !slices.Contains(switches, args[i]) && !hasOption(args[i:i+1], valued...):
			kept = append(kept, args[i])
		}
	}
	return kept
}

// cutArgs splits arguments before a separator, such as "--". Without one, they are all in the first part.
func cutArgs(args []string, separator string) (before, rest []string) {
	at := slices.Index(args, separator)
	if at < 0 {
		return args, nil
	}
	return args[:at], args[at:]
}

func fileOf(p string) string {
	file, _, _ := strings.Cut(p, "::")
	return file
}

// within returns p as seen from dir, in a form that is never taken for an option.
func within(dir, p string) (string, bool) {
	if dir == "." {
		return "./" + p, true
	}
	rest, inside := strings.CutPrefix(p+"/", dir+"/")
	return "./" + strings.TrimSuffix(rest, "/"), inside
}

// quoteGlob makes p a word in which the shell expands a star, and nothing else.
func quoteGlob(p string) string {
	parts := strings.Split(p, "*")
	for i, part := range parts {
		parts[i] = shell.Quote(part)
	}
	return strings.Join(parts, "*")
}

// pathArguments returns files as words that are never taken for options.
func pathArguments(files []string) string {
	words := make([]string, len(files))
	for i, file := range files {
		words[i] = "./" + file
	}
	return shell.Join(words)
}

// relativeTo returns paths from the root as they are from dir.
func relativeTo(dir string, files []string) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		rel, err := filepath.Rel(dir, file)
		if err != nil {
			rel = file
		}
		paths[i] = path.Clean(filepath.ToSlash(rel))
	}
	return paths
}
