// Command loop builds a spec's tasks with coding agents, in parallel and test first.
package main

import (
	"os"

	"github.com/loop/loop/cmd/loop/internal/cli"
	"github.com/loop/loop/cmd/loop/internal/hidepath"
)

func init() { hidepath.Restore() }

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
