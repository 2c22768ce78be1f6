package toolchain

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// filesMark stands for the files to format, as it does for a task's files in a checkpoint.
const filesMark = "{changed}"

// A Formatter rewrites files in place.
type Formatter struct {
	// Command may take the files in the place of "{changed}". It is "" for a formatter that is built in.
	Command string

	// rewrite is set for a formatter that is built in.
	rewrite func(src []byte) ([]byte, error)
	dir     string
	// files has patterns of the names of the files that it takes. If it is "", it takes all.
	files    string
	language *language
}

// Takes reports whether the formatter applies to a file. Expected output and generated files are never formatted.
func (f Formatter) Takes(file string) bool {
	isTestData := IsFixture(file) || IsSnapshot(file)
	isToolWritten := isBelow(file, "vendor") || isNamed(file, []string{"*.lock", "*-lock.*"})
	if isTestData || isToolWritten || !within(f.dir, file) {
		return false
	}
	return f.files == "" || isNamed(file, strings.Fields(f.files))
}

// Rewrite returns source as a formatter that is built in writes it. Source that it cannot read stays as it is.
func (f Formatter) Rewrite(src []byte) []byte {
	formatted, err := f.rewrite(src)
	if err != nil {
		return src
	}
	return formatted
}

// maxFilesPerCall keeps a command well below the length that a system allows.
const maxFilesPerCall = 300

// Calls returns the commands that format files.
func (f Formatter) Calls(files []string) ([]string, error) {
	var calls []string
	for some := range slices.Chunk(files, maxFilesPerCall) {
		call, err := shell.Fill(f.Command, filesMark, some)
		if err != nil {
			return nil, err
		}
		calls = append(calls, call)
	}
	return slices.Compact(calls), nil
}

// FormatCommands returns those of the project's formatters that are not built in.
func (p Project) FormatCommands() []string {
	var commands []string
	for _, f := range p.Formatters {
		if f.Command != "" {
			commands = append(commands, f.Command)
		}
	}
	return commands
}
