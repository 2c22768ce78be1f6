//go:build real

package forge_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/loop/loop/runner/internal/forgeclient/forgetest"
)

func TestContractWithRealGitea(t *testing.T) {
	tools := os.Getenv("LOOP_TOOLS")
	if tools == "" {
		t.Fatal(`this needs the pinned Gitea; use "make test-real"`)
	}
	server, err := forgetest.StartGitea(filepath.Join(tools, "bin", "gitea"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop) // Unlike a defer, a clean-up runs when a subtest panics.
	site, err := server.Site("calc")
	if err != nil {
		t.Fatal(err)
	}
	contract(t, site)
}
