// Serve gives a forge to the scenarios, which cannot import its package. It prints the
// site as JSON, and ends with its standard input.
//
// Usage: serve github FOLDER, or serve gitea PROGRAM.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"

	"github.com/loop/loop/runner/internal/forgeclient/forgetest"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: serve github FOLDER, or serve gitea PROGRAM")
	}
	site, stop, err := start(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	defer stop()
	if json.NewEncoder(os.Stdout).Encode(site) == nil {
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
}

func start(kind, path string) (forgetest.Site, func(), error) {
	if kind == "github" {
		return forgetest.GitHub(path)
	}
	g, err := forgetest.StartGitea(path)
	if err != nil {
		return forgetest.Site{}, nil, err
	}
	site, err := g.Site("calc")
	if err != nil {
		g.Stop()
	}
	return site, g.Stop, err
}
