// Package prompt reads what a team tells its agents in each phase, and runs the Lua that chooses
// the built-in agent's tools.
//
// It knows nothing of how a task is judged, and no concrete tool. A script runs in a copy of the program that
// imports this package, which is started with one argument of its own and never reaches its main.
package prompt

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/tool"
)

// FileName is where a repository has its prompts, from its root.
const FileName = ".loop/prompts.md"

//go:embed default.md
var defaultText string

// DefaultText returns the prompts that hold where a repository has none of its own, as such a file.
func DefaultText() string { return defaultText }

var defaults = mustParse("the default prompts", defaultText)

func mustParse(name, text string) File {
	f, err := Parse(name, []byte(text))
	if err != nil {
		panic(err)
	}
	return f
}

// phases are the names of the sections.
var phases = []string{"red", "green", "fix", "review", "self", "critic", "security", "hidden", "plan", "draft"}

// A File is a team's prompts, as plain data. Whatever it lacks is as in [DefaultText], so the zero File is that.
type File struct {
	Name     string             `json:"name,omitempty"`
	Uses     []Use              `json:"uses,omitempty"`
	Shared   []Block            `json:"shared,omitempty"` // the blocks before the first section, which run before those of any section
	Sections map[string]Section `json:"sections,omitempty"`
}

// A Use is a pack that the prompts need.
type Use struct {
	Vendor string `json:"vendor,omitempty"` // "" for any
	Pack   string `json:"pack"`
	Line   int    `json:"line"`
}

// A Section is the prose and the Lua of one phase.
type Section struct {
	Prose  string  `json:"prose,omitempty"`
	Blocks []Block `json:"blocks,omitempty"`
}

// A Block is Lua, and the line of the fence above it.
type Block struct {
	Source string `json:"source"`
	Line   int    `json:"line"`
}

// Load reads the prompts of the repository at root, which need not have any.
func Load(root string) (File, error) {
	file, err := os.Open(filepath.Join(root, FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, nil
	}
	var src []byte
	if err == nil {
		defer file.Close()
		src, err = io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	}
	if err != nil {
		return File{}, fmt.Errorf("%s cannot be read (%w); mend it, or remove it to have the defaults", FileName, errors.Unwrap(err))
	}
	return Parse(FileName, src)
}

// Instruction returns the prose of the sections, one after the other. A name that no section has is passed over.
func (f File) Instruction(sections ...string) string {
	var texts []string
	for _, name := range sections {
		if text := cmp.Or(f.Sections[name].Prose, defaults.Sections[name].Prose); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// blocksOf returns the blocks of the last of the sections that has any.
func (f File) blocksOf(sections []string) (blocks []Block) {
	for _, name := range sections {
		if own := f.Sections[name].Blocks; len(own) > 0 {
			blocks = own
		}
	}
	return blocks
}

// joinAtLines joins blocks with each line where it is in the file, so that Lua's errors name lines of the Markdown.
func joinAtLines(blocks []Block) string {
	var text strings.Builder
	lines := 0
	for _, b := range blocks {
		text.WriteString(strings.Repeat("\n", max(0, b.Line-lines)) + b.Source)
		lines = b.Line + strings.Count(b.Source, "\n")
	}
	return text.String()
}

// CheckUses reports each pack that the file needs and that is not among the packs, is another vendor's, or is not granted.
func (f File) CheckUses(packs []tool.Pack, granted func(pack string) bool) error {
	var ids []string
	for _, p := range packs {
		ids = append(ids, p.ID)
	}
	var faults []error
	for _, u := range f.Uses {
		var fault string
		switch i := slices.Index(ids, u.Pack); {
		case i < 0:
			fault = fmt.Sprintf("there is no pack %q; install the plugin that has it, or use one of %s", u.Pack, strings.Join(ids, ", "))
		case u.Vendor != "" && u.Vendor != packs[i].Vendor:
			fault = fmt.Sprintf("the pack %s is by %s, and not by %s; install the plugin that is meant, or leave the vendor out",
				u.Pack, cmp.Or(packs[i].Vendor, "no vendor"), u.Vendor)
		case !granted(u.Pack):
			fault = fmt.Sprintf(`the pack %s is not granted; add it to the settings, as in "grants: [default, %[1]s]"`, u.Pack)
		default:
			continue
		}
		faults = append(faults, fmt.Errorf("%s:%d: uses: %s", f.Name, u.Line, fault))
	}
	return errors.Join(faults...)
}
