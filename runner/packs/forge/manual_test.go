package forge_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/kit"
	pack "github.com/loop/loop/runner/packs/forge"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/tool"
)

// The page's commands are run by a scenario.
func manual(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../../docs/forges.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestTheManualHasEveryToolWithItsArguments(t *testing.T) {
	page := manual(t)
	tools := pack.Pack(forge.Access{}, "").Tools
	packtest.Equal(t, strings.Count(page, "\n| `forge/"), len(tools))
	for _, each := range tools {
		var schema struct {
			Properties map[string]any
			Required   []string
		}
		packtest.Equal(t, json.Unmarshal(each.Schema, &schema), nil)
		var names []string
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			names = append(names, " `"+name+map[bool]string{false: "?"}[slices.Contains(schema.Required, name)]+"`")
		}
		if row := fmt.Sprintf("| `%s` |%s | `%s` |", each.ID, strings.Join(names, ","), each.Capability); !strings.Contains(page, row) {
			t.Errorf("docs/forges.md lacks: %s", row)
		}
	}
}

func TestTheManualsSettingsDoWhatItSays(t *testing.T) {
	only := kit.Kit{Packs: func(config.Config, string) ([]tool.Pack, error) {
		return []tool.Pack{pack.Pack(forge.Access{}, "")}, nil
	}}
	var got []string
	for _, example := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(manual(t), -1) {
		path := filepath.Join(t.TempDir(), config.FileName)
		packtest.Equal(t, os.WriteFile(path, []byte(example[1]), 0o600), nil)
		c, err := config.Load(path)
		packtest.Equal(t, err, nil)
		box, err := only.Open(c, "")
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(c.Forge.Kind, " ", c.Forge.Tokens()[0], " ", box.Grants, kit.Reach(c, "")))
	}
	packtest.Equal(t, strings.Join(got, "\n"), "gitea WORK_FORGE_TOKEN [] []\ngithub GH_ENTERPRISE_TOKEN [forge/read forge/review] "+
		"[grant forge/read grant forge/review GH_ENTERPRISE_TOKEN or GITHUB_ENTERPRISE_TOKEN=… for the forge at https://github.example.com]")
}
