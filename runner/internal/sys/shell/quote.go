package shell

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Quote makes text one word of a command, whatever is in it.
func Quote(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:"
	if text != "" && strings.Trim(text, safe) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Join makes a command of a program and its arguments.
func Join(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = Quote(arg)
	}
	return strings.Join(words, " ")
}

// Fill puts files, given from where the command starts, in the place of a mark. Each becomes one
// word that is not an option. The mark must be a word of its own, since within one no quoting is safe.
func Fill(command, mark string, files []string) (string, error) {
	const hole = "LOOP_FILES_GO_HERE"
	if !strings.Contains(command, mark) {
		return command, nil
	}
	text := strings.ReplaceAll(command, mark, hole)
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return "", fmt.Errorf("%q is not a shell command: %w", command, err)
	}
	var filled strings.Builder
	dir := "."
	end := 0
	holes := strings.Count(text, hole)
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) == 2 && literal(call.Args[0].Parts) == "cd" {
			dir = path.Join(dir, literal(call.Args[1].Parts))
		}
		if w, ok := node.(*syntax.Word); ok && literal(w.Parts) == hole && int(w.Pos().Offset()) >= end {
			filled.WriteString(text[end:w.Pos().Offset()] + arguments(dir, files))
			end = int(w.End().Offset())
			holes--
		}
	}
	if holes > 0 {
		return "", fmt.Errorf("%s stands within a word of `%s`; make it an argument of its own", mark, command)
	}
	return filled.String() + text[end:], nil
}

func arguments(dir string, files []string) string {
	words := make([]string, len(files))
	for i, file := range files {
		if rel, err := filepath.Rel(dir, file); err == nil {
			file = filepath.ToSlash(rel)
		}
		if strings.HasPrefix(file, "-") {
			file = "./" + file
		}
		words[i] = Quote(file)
	}
	return strings.Join(words, " ")
}
