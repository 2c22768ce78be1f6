package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Load reads the files over the defaults, each over the one before it. A key
// replaces the same key; an agent replaces the agent of its name.
func Load(paths ...string) (Config, error) {
	c := Default()
	for _, path := range paths {
		src, err := os.ReadFile(path)
		if err != nil {
			return c, fmt.Errorf("cannot read the configuration: %w", err)
		}
		if err := c.read(path, src); err != nil {
			return c, err
		}
	}
	return c, nil
}

// read takes in one file, and reports every fault in it.
func (c *Config) read(path string, src []byte) error {
	// The decoder replaces what it cannot read, and so never fails.
	src, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), src)
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(src))
	file, err := parser.ParseBytes([]byte(text), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return fmt.Errorf("%s:%d: this is not valid YAML: %s", path, syntax.GetToken().Position.Line, syntax.GetMessage())
	} else if err != nil {
		return fmt.Errorf("%s: this is not valid YAML: %w", path, err)
	}
	d := &decoder{path: path, anchors: map[string]ast.Node{}}
	for _, doc := range file.Docs {
		d.mapping(doc.Body, c.keys(d))
	}
	return errors.Join(d.faults...)
}

func (c *Config) keys(d *decoder) keys {
	return keys{
		"agent":    func(n ast.Node) { c.Agent = d.text(n) },
		"agents":   func(n ast.Node) { c.readAgents(d, n) },
		"jobs":     func(n ast.Node) { c.Jobs = d.number(n, 1) },
		"attempts": func(n ast.Node) { c.Attempts = d.number(n, 1) },
		"continuations": func(n ast.Node) {
			if word := n.GetToken().Value; word == "off" || word == "false" {
				c.Continuations = -1
			} else {
				c.Continuations = d.number(n, 0)
			}
		},
		"review": func(n ast.Node) {
			c.Review = d.list(n)
			for _, phase := range c.Review {
				d.oneOf(n, phase, "self", "critic", "security")
			}
		},
		"test": func(n ast.Node) {
			d.mapping(n, keys{
				"suite": func(n ast.Node) { c.Test.Suite = d.list(n) },
				"setup": func(n ast.Node) { c.Test.Setup = d.list(n) },
				"files": func(n ast.Node) {
					c.Test.Files = d.list(n)
					for _, glob := range c.Test.Files {
						if !doublestar.ValidatePattern(glob) {
							d.fail(n, `%q is not a glob; write one like "**/*.golden"`, glob)
						}
					}
				},
			})
		},
		"timeouts": func(n ast.Node) {
			d.mapping(n, keys{
				"turn": func(n ast.Node) { c.Timeouts.Turn = d.duration(n) },
				"test": func(n ast.Node) { c.Timeouts.Test = d.duration(n) },
			})
		},
	}
}

// sections says where a key belongs, for the error when it stands at the top.
var sections = map[string]string{"suite": "test", "setup": "test", "files": "test", "turn": "timeouts"}

func (c *Config) readAgents(d *decoder, node ast.Node) {
	agents := map[string]Agent{}
	maps.Copy(agents, c.Agents)
	d.each(node, func(name string, key, entry ast.Node) {
		var a Agent
		ways, faults := 0, len(d.faults)
		d.mapping(entry, keys{
			"command": func(n ast.Node) { a.Command, ways = d.arguments(n), ways+1 },
			"acp":     func(n ast.Node) { a.ACP, ways = d.arguments(n), ways+1 },
			"provider": func(n ast.Node) {
				a.Provider, ways = d.text(n), ways+1
				d.oneOf(n, a.Provider, "anthropic", "openai", "openai-chat")
			},
			"base_url": func(n ast.Node) { a.BaseURL = d.text(n) },
			"model":    func(n ast.Node) { a.Model = d.text(n) },
			"effort":   func(n ast.Node) { a.Effort = d.text(n) },
			"models":   func(n ast.Node) { a.Models = d.list(n) },
			"efforts":  func(n ast.Node) { a.Efforts = d.list(n) },
		})
		if len(d.faults) == faults && (ways > 1 || ways == 0 && name != Claude && name != Codex) {
			d.fail(key, "needs exactly one of command, acp and provider")
		}
		agents[name] = a
	})
	c.Agents = agents
}
