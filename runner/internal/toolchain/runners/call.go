package runners

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A call is one run of a runner, as a hook recorded it.
type call struct {
	runner runner
	// root is the project's folder.
	root string
	// dir is where the call ran, from the root.
	dir  string
	args []string
	// ended is set if the call came to its end. Otherwise it has no status.
	ended  bool
	status int
	// output is that of the whole command.
	output string
	// folder has the files that the hook wrote.
	folder string
	godog  *godogRun
	// show adds to the command's output.
	show func(text string)
}

// recordedCall reads what every hook writes into the folder of a call.
func recordedCall(root, folder string) call {
	c := call{root: root, folder: folder}
	c.dir = fromRoot(root, strings.TrimRight(string(c.file("dir")), "\r\n"))
	c.args = strings.Split(string(c.file("args")), "\n")
	status, err := strconv.Atoi(strings.TrimSpace(string(c.file("status"))))
	c.status = status
	c.ended = err == nil
	return c
}

func (c call) file(name string) []byte {
	content, _ := os.ReadFile(filepath.Join(c.folder, name)) // What was not recorded reads as empty.
	return content
}

// rounds returns the files with the output of a call's first run, and of each that followed it up.
func (c call) rounds() []string {
	files := []string{filepath.Join(c.folder, "out")}
	for round := 2; exists(c.folder, strconv.Itoa(round)); round++ {
		files = append(files, filepath.Join(c.folder, strconv.Itoa(round), "out"))
	}
	return files
}
