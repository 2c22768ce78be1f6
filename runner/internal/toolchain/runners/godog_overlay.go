package runners

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"
)

const godogModule = "github.com/cucumber/godog"

//go:embed godog.go.tmpl
var hookSource string

// A godogHook is what an overlay adds to a test file that has a godog suite.
type godogHook struct {
	// Name is the name of the function that it adds.
	Name string
	// Godog is the name under which the file imports godog.
	Godog   string
	Dir     string
	Selects bool
	// Selected has the scenarios as godog takes them: "file:line", from Dir.
	Selected []string
}

// writeOverlay writes a file for "go test -overlay", and returns its path, or "" if no test file
// has a suite. The compiler then sees a hook around each, and the project's files stay as they are.
func (g *godogRun) writeOverlay(files []string, scratch string) string {
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	for i, file := range files {
		if !strings.HasSuffix(file, "_test.go") {
			continue
		}
		h := godogHook{Name: fmt.Sprint("loopHook", i), Dir: path.Dir(file), Selects: g.selects}
		for _, f := range g.selected {
			rel, _ := filepath.Rel(h.Dir, f.File)
			h.Selected = append(h.Selected, fmt.Sprint(filepath.ToSlash(rel), ":", f.Line))
		}
		original := filepath.Join(g.root, file)
		copied := filepath.Join(scratch, h.Name+".go")
		src, _ := os.ReadFile(original)
		hooked := h.around(string(src))
		if hooked == "" {
			continue
		}
		// With the directive, the compiler's messages name the project's file.
		if err := os.WriteFile(copied, []byte("//line "+original+":1:1\n"+hooked), 0o600); err == nil {
			overlay.Replace[original] = copied
		}
	}
	if len(overlay.Replace) == 0 {
		return ""
	}
	name := filepath.Join(scratch, "overlay.json")
	text, _ := json.Marshal(overlay)
	if err := os.WriteFile(name, text, 0o600); err != nil {
		return ""
	}
	return name
}

// around returns src with each godog.TestSuite{…} passed through the hook, and no line moved; or "" if it has none.
func (h godogHook) around(src string) string {
	if !strings.Contains(src, godogModule) {
		return ""
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution)
	if err != nil { // The compiler will say what is wrong.
		return ""
	}
	for _, spec := range file.Imports {
		if imported, _ := strconv.Unquote(spec.Path.Value); imported == godogModule {
			h.Godog = "godog"
			if spec.Name != nil {
				h.Godog = spec.Name.Name
			}
		}
	}
	inserts := map[token.Pos]string{}
	for node := range ast.Preorder(file) {
		literal, ok := node.(*ast.CompositeLit)
		if ok && literal.Type != nil && src[literal.Type.Pos()-1:literal.Type.End()-1] == h.Godog+".TestSuite" {
			inserts[literal.Pos()] = "(*" + h.Name + "(&"
			inserts[literal.End()] = "))"
		}
	}
	if len(inserts) == 0 {
		return ""
	}
	inserts[file.Name.End()] = `; import (loopcontext "context"; loopfmt "fmt"; loopos "os"; looppath "path/filepath"; loopstrings "strings")`
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(inserts))) {
		src = src[:at-1] + inserts[at] + src[at-1:]
	}
	var added strings.Builder
	_ = template.Must(template.New("").Parse(hookSource)).Execute(&added, h) // A builder takes every write.
	return src + "\n" + added.String()
}
