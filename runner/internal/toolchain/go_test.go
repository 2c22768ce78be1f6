package toolchain

import "testing"

func TestGoWorkspace(t *testing.T) {
	commands := func(p Project) []string {
		all := p.commands().Texts()
		for _, step := range p.Setup {
			all = append(all, step.Command)
		}
		return all
	}
	expectEach(t, commands, []example{
		{"go test ./... ./a/b/c/... './my tools/...'; go vet ./... ./a/b/c/...; go mod download || true", files{
			"go.work": "go 1.22\nuse .\nuse (\n\t\"./my tools\" // a remark\n\t./a/b/c\n\t../outside\n\t./gone\n)\n",
			"go.mod":  "", "my tools/go.mod": "", "a/b/c/go.mod": "", "a/b/c/go.sum": "", "a/b/c/c.go": "",
		}},
		{"cd be && go test ./a/... ./b/...; cd be && go vet ./a/...", files{"be/go.work": "use ./a\nuse ./b\n", "be/a/go.mod": "", "be/a/a.go": "", "be/b/go.mod": ""}},
		{"go test ./...", files{"go.work": "use (", "go.mod": ""}},
	})
}
