package kit_test

import (
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/packs/fs"
	"github.com/loop/loop/runner/packs/git"
	"github.com/loop/loop/runner/tool"
)

var small = kit.Kit{Packs: func(config.Config, string) ([]tool.Pack, error) { return []tool.Pack{fs.Pack(), git.Pack()}, nil }}

func Example() {
	box, err := small.Open(config.Config{Grants: []string{"default", "git/commit"}}, ".")
	if err != nil {
		log.Fatal(err)
	}
	defer box.Close()
	fmt.Println(box.Grants)
	// Output: [fs git/read git/commit]
}

func TestOnlyWhatIsGrantedIsOffered(t *testing.T) {
	for _, c := range []struct {
		grants []string
		want   string
	}{
		{[]string{}, ""},
		{[]string{"fs/reading", "git/log", "git/log"}, "fs/list fs/read fs/search git/log"},
		{nil, "fs/delete fs/edit fs/list fs/move fs/read fs/search fs/write git/diff git/log git/show git/status"},
	} {
		box, err := small.Open(config.Config{Grants: c.grants}, ".")
		if err != nil {
			t.Fatal(err)
		}
		set, err := box.Tools(t.Context())
		var ids []string
		for _, offered := range set.Tools() {
			ids = append(ids, offered.ID)
		}
		if got := strings.Join(ids, " "); got != c.want || err != nil {
			t.Errorf("%q gives %q, %v", c.grants, got, err)
		}
	}
	if _, err := small.Open(config.Config{Grants: []string{"web"}}, "."); err == nil {
		t.Error("a pack that the kit lacks was granted")
	}
}

func TestReachIsWhatGoesBeyondTheDefaults(t *testing.T) {
	c := config.Config{Tools: config.Tools{
		Web: config.Web{Hosts: []string{"example.com"}},
		MCP: map[string]config.MCPServer{"a": {URL: "https://ann:secret@example.com/mcp", Headers: map[string]string{"Authorization": "TOKEN"}}},
	}}
	for grants, want := range map[string][]string{
		"default fs/read git/log process/run": nil,
		"git":                                 {"grant git"},
		"web/get mcp/a":                       {"grant web/get", "grant mcp/a", "fetch from example.com by https, with 0 redirects", "TOKEN=… connect to https://ann:xxxxx@example.com/mcp"},
	} {
		c.Grants = strings.Fields(grants)
		if got := kit.Reach(c, "."); !slices.Equal(got, want) {
			t.Errorf("%s: %q", grants, got)
		}
	}
}
