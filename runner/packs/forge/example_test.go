package forge_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/github"
	"github.com/loop/loop/runner/internal/forgeclient/forgetest"
	pack "github.com/loop/loop/runner/packs/forge"
	"github.com/loop/loop/runner/tool"
)

func Example() {
	dir, err := os.MkdirTemp("", "forge-")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	site, stop, err := forgetest.GitHub(dir) // This starts a stand-in for GitHub.
	if err != nil {
		log.Panic(err)
	}
	defer stop()
	ctx := context.Background()
	clone := filepath.Join(dir, "clone")
	if err := errors.Join(exec.CommandContext(ctx, "git", "clone", site.Remote, clone).Run(), os.Setenv("EXAMPLE_TOKEN", site.Tokens["author"])); err != nil {
		log.Panic(err)
	}

	settings := config.Forge{Kind: config.GitHub, URL: site.URL, Token: "EXAMPLE_TOKEN"}
	access := forge.Access{Adapters: map[string]func(forge.Address, string) forge.API{config.GitHub: github.New}, Settings: settings, Own: settings}
	var registry tool.Registry
	if err := registry.Load(pack.Pack(access, clone)); err != nil {
		log.Panic(err)
	}
	tools, err := registry.Grant(ctx, tool.Grants{"forge"})
	if err != nil {
		log.Panic(err)
	}
	for range 2 {
		result := tools.Call(ctx, "forge_open_issue", tool.Call{Arguments: []byte(`{"title": "Double overflows"}`)})
		fmt.Print(strings.ReplaceAll(result.Text, site.URL, "…"))
	}
	fmt.Println(tools.Call(ctx, "forge_merge", tool.Call{}))
	// Output:
	// {"outcome":"done","number":1,"url":"…/team/calc/issues/1"}
	// {"outcome":"it was so already, and nothing was sent","number":1,"url":"…/team/calc/issues/1"}
	// error (denied): you have no tool "forge_merge"
}
