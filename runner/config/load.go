package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// Load reads the files over the defaults, each over the one before it. A key
// replaces the same key; an agent replaces the agent of its name, unless it only has "allow", which then adds to that.
func Load(paths ...string) (Config, error) {
	c := Default()
	for _, path := range paths {
		src, err := readLimited(path)
		if err != nil {
			return c, fmt.Errorf("cannot read the configuration: %w", err)
		}
		if err := c.read(path, src); err != nil {
			return c, err
		}
	}
	return c, nil
}

// readLimited returns enough of a file to tell whether it is too large.
func readLimited(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxBytes+1))
}

// read applies one file to the settings, and reports its faults.
func (c *Config) read(path string, src []byte) error {
	if len(src) > maxBytes {
		return fmt.Errorf("%s: it is larger than %d KB; settings need far less", path, maxBytes>>10)
	}
	text := plainText(src)
	if strings.Contains(text, "\x00") {
		return fmt.Errorf("%s: it has NUL bytes, as UTF-16 without a byte-order mark does; save it as UTF-8", path)
	}
	file, rewritten, err := parse(text)
	if err != nil {
		err = syntaxError(path, err)
	} else {
		err = c.decode(path, file)
	}
	if err == nil || !rewritten {
		return err
	}
	if line := mixedIndentation(text); line > 0 { // A tab's width was only a guess, and may be all that is wrong.
		return fmt.Errorf("%s:%d: this line is indented with a tab, in a file that is also indented with spaces; use only spaces", path, line)
	}
	return err
}

func syntaxError(path string, err error) error {
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return fmt.Errorf("%s:%d: this is not valid YAML: %s", path, syntax.GetToken().Position.Line, syntax.GetMessage())
	}
	return fmt.Errorf("%s: this is not valid YAML: %w", path, err)
}

func (c *Config) decode(path string, file *ast.File) error {
	d := &decoder{path: path, anchors: map[string]ast.Node{}}
	for _, doc := range file.Docs {
		d.mapping(doc.Body, c.readers(d))
	}
	if more := len(d.faults) - maxFaults; more > 0 {
		d.faults = append(d.faults[:maxFaults], fmt.Errorf("%s: and %d more faults", path, more))
	}
	return errors.Join(d.faults...)
}

const maxFaults = 20

func (c *Config) readers(d *decoder) keyReaders {
	return keyReaders{
		"agent":    func(n ast.Node) { c.Agent = d.text(n) },
		"agents":   func(n ast.Node) { c.readAgents(d, n) },
		"jobs":     func(n ast.Node) { c.Jobs = d.number(n, 1) },
		"attempts": func(n ast.Node) { c.readAttempts(d, n) },
		"budget":   func(n ast.Node) { c.Budget.read(d, n) },
		"notify":   func(n ast.Node) { c.Notify = d.command(n) },
		"forge":    func(n ast.Node) { c.Forge.read(d, n) },
		"sandbox":  func(n ast.Node) { c.Sandbox = readSandbox(d, n) },
		"grants":   func(n ast.Node) { c.Grants = append([]string{}, d.list(n)...) },
		"tools":    func(n ast.Node) { c.Tools.read(d, n) },
		"prices":   func(n ast.Node) { c.Prices = readNamed(d, n, c.Prices, readPrice) },
		"worktrees": func(n ast.Node) {
			d.mapping(n, keyReaders{
				"copy":  func(n ast.Node) { c.Worktrees.Copy = d.list(n) },
				"hooks": func(n ast.Node) { c.Worktrees.SkipHooks = !d.boolean(n) },
			})
		},
		"continuations": func(n ast.Node) {
			if isOff(n.GetToken().Value) {
				c.Continuations = -1
			} else {
				c.Continuations = d.number(n, 0)
			}
		},
		"review":        func(n ast.Node) { c.readReview(d, n) },
		"review_rounds": func(n ast.Node) { c.ReviewRounds = d.number(n, 0) },
		"gates":         func(n ast.Node) { c.readGates(d, n) },
		"require": func(n ast.Node) {
			c.Require = strings.ToLower(d.text(n))
			d.oneOf(n, c.Require, RedGreen, "any")
			if c.Require != RedGreen {
				c.Require = ""
			}
		},
		"exceptions": func(n ast.Node) {
			c.Exceptions = d.text(n)
			if c.Exceptions == "review" {
				c.Exceptions = ""
			}
		},
		"mutants": func(n ast.Node) {
			switch word := n.GetToken().Value; {
			case isOff(word):
				c.Mutants = 0
			case isOn(word):
				c.Mutants = Default().Mutants
			default:
				c.Mutants = d.number(n, 0)
			}
		},
		"order": func(n ast.Node) {
			order := strings.ToLower(d.text(n))
			d.oneOf(n, order, "planned", "document")
			c.InDocumentOrder = order == "document"
		},
		"task_review":  func(n ast.Node) { c.TaskReview = readTaskReview(d, n) },
		"hidden_tests": func(n ast.Node) { c.HiddenTests = d.boolean(n) },
		"test": func(n ast.Node) {
			d.mapping(n, keyReaders{
				"suite":       func(n ast.Node) { c.Test.Suite = d.list(n) },
				"setup":       func(n ast.Node) { c.Test.Setup = d.commands(n) },
				"checks":      func(n ast.Node) { c.Test.Checks = d.commands(n) },
				"format":      func(n ast.Node) { c.Test.Format = d.commands(n) },
				"jobs":        func(n ast.Node) { c.Test.Jobs = d.number(n, 1) },
				"memory":      func(n ast.Node) { c.Test.Memory = d.memory(n) },
				"keys":        func(n ast.Node) { c.Test.Keys = d.variables(n) },
				"files":       func(n ast.Node) { c.Test.Files = d.globs(n) },
				"suite_every": func(n ast.Node) { c.Test.SuiteEvery = d.number(n, 1) },
				"reports":     func(n ast.Node) { c.Test.Reports = d.globs(n) },

				"setup_inputs": func(n ast.Node) { c.Test.SetupInputs = d.globs(n) },
			})
		},
		"timeouts": func(n ast.Node) {
			d.mapping(n, keyReaders{
				"turn": func(n ast.Node) { c.Timeouts.Turn = d.duration(n) },
				"test": func(n ast.Node) { c.Timeouts.Test = d.duration(n) },
				"idle": func(n ast.Node) { c.Timeouts.Idle = d.duration(n) },
			})
		},
	}
}

// sections says where a key belongs, for the error when it stands at the top.
var sections = map[string]string{
	"suite": "test", "setup": "test", "checks": "test", "format": "test",
	"setup_inputs": "test", "files": "test", "memory": "test", "reports": "test",
	"turn": "timeouts", "idle": "timeouts",
	"copy": "worktrees", "hooks": "worktrees",
	"mcp": "tools", "web": "tools", "process": "tools",
}

// readAttempts takes a number, or a list with a model or a step for each attempt.
func (c *Config) readAttempts(d *decoder, node ast.Node) {
	c.Steps = nil
	if _, isList := node.(*ast.SequenceNode); !isList {
		c.Attempts = d.number(node, 1)
		return
	}
	for _, item := range d.items(node) {
		var s Step
		if isMapping(item) {
			s = readStep(d, item)
		} else if model := d.text(item); model != "default" {
			s.Model = model
		}
		c.Steps = append(c.Steps, s)
	}
	c.Attempts = len(c.Steps)
	if c.Attempts == 0 {
		d.fail(node, "expected a number, or a model for each attempt, as in [default, opus]")
	}
}

func readStep(d *decoder, node ast.Node) Step {
	var s Step
	d.mapping(node, keyReaders{
		"agent":  func(n ast.Node) { s.Agent = d.text(n) },
		"model":  func(n ast.Node) { s.Model = d.text(n) },
		"effort": func(n ast.Node) { s.Effort = d.text(n) },
	})
	return s
}

// readTaskReview takes "on", "off", an agent's name, or a step such as "{model: haiku}".
func readTaskReview(d *decoder, node ast.Node) TaskReview {
	if isMapping(node) {
		return TaskReview{Step: readStep(d, node)}
	}
	word := d.text(node)
	if isOn(word) || isOff(word) {
		return TaskReview{Off: isOff(word)}
	}
	return TaskReview{Step: Step{Agent: word}}
}

// readReview takes each phase as "critic", as "critic: codex", or as "{phase: critic, agent: codex}".
func (c *Config) readReview(d *decoder, node ast.Node) {
	c.Review, c.Reviewers = nil, nil
	if isSwitchedOff(node) {
		return
	}
	add := func(at ast.Node, phase, agent string) {
		phase = strings.ToLower(phase)
		d.oneOf(at, phase, ReviewPhases...)
		if slices.Contains(c.Review, phase) {
			d.fail(at, "%s is there twice; for more rounds, set review_rounds", phase)
		}
		c.Review = append(c.Review, phase)
		if agent != "" {
			c.Reviewers = maps.Collect(maps.All(c.Reviewers))
			c.Reviewers[phase] = agent
		}
	}
	for _, item := range d.items(node) {
		if !isMapping(item) {
			add(item, d.text(item), "")
			continue
		}
		var phase, agent string
		readAgent := func(n ast.Node) { agent = d.text(n) }
		d.each(item, func(name string, key, value ast.Node) {
			switch {
			case value == nil:
				add(key, name, "")
			case name == "phase":
				phase = d.text(value)
			case name == "agent":
				readAgent(value)
			case isMapping(value):
				d.mapping(value, keyReaders{"agent": readAgent})
				add(key, name, agent)
				agent = ""
			default:
				add(key, name, d.text(value))
			}
		})
		if phase != "" || agent != "" {
			add(item, phase, agent)
		}
	}
}

// readGates takes a list of gates, or such a list under the name of each spec. A gate may be written "after: 3".
func (c *Config) readGates(d *decoder, node ast.Node) {
	c.Gates = nil
	if isSwitchedOff(node) {
		return
	}
	var read func(spec string, node ast.Node)
	read = func(spec string, node ast.Node) {
		for _, item := range d.items(node) {
			if !isMapping(item) {
				c.Gates = append(c.Gates, Gate{spec, d.text(item)})
				continue
			}
			d.each(item, func(name string, key, value ast.Node) {
				switch {
				case name == "after":
					c.Gates = append(c.Gates, Gate{spec, strings.Join(d.list(value), ", ")})
				case spec == "" && item == node:
					read(name, value)
				default:
					d.fail(key, `unknown key; write a gate as a task's id, a heading, "each" or "end"`)
				}
			})
		}
	}
	read("", node)
}
