package config

import (
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"
)

// Tools are the settings of the packs. None of them grants anything.
type Tools struct {
	Process Process
	Web     Web
	MCP     map[string]MCPServer // by name
}

// Process says what the tools of that pack may run.
type Process struct {
	Allow    []string            // programs; nil is the project's toolchain
	Profiles map[string][]string // shell commands, by name
	Env      []string            // more variables to pass on
}

// Web says what may be fetched.
type Web struct {
	Hosts, Schemes []string
	Redirects      int
	MaxBytes       int64
}

// An MCPServer has a Command or a URL.
type MCPServer struct {
	Command []string
	Env     []string // the variables with API keys that it is given
	URL     string
	Headers map[string]string // the variable that holds each one's value
	Tools   []string          // the tools to take from the server; all if empty
	Timeout time.Duration
}

// A Price is what a million tokens of a model cost, in US dollars. A cache price of 0 means the price of ordinary input.
type Price struct{ Input, Output, CacheRead, CacheWrite float64 }

func (t *Tools) read(d *decoder, node ast.Node) {
	d.mapping(node, keyReaders{
		"process": func(n ast.Node) { t.Process.read(d, n) },
		"mcp":     func(n ast.Node) { t.MCP = readNamed(d, n, t.MCP, readServer) },
		"web": func(n ast.Node) {
			d.mapping(n, keyReaders{
				"hosts":     func(n ast.Node) { t.Web.Hosts = d.list(n) },
				"schemes":   func(n ast.Node) { t.Web.Schemes = d.list(n) },
				"redirects": func(n ast.Node) { t.Web.Redirects = d.number(n, 0) },
				"max_bytes": func(n ast.Node) { t.Web.MaxBytes = int64(d.number(n, 1)) },
			})
		},
	})
}

func (p *Process) read(d *decoder, node ast.Node) {
	d.mapping(node, keyReaders{
		"allow": func(n ast.Node) { p.Allow = append([]string{}, d.list(n)...) },
		"env":   func(n ast.Node) { p.Env = d.variables(n) },
		"profiles": func(n ast.Node) {
			p.Profiles = readNamed(d, n, p.Profiles, func(d *decoder, _, value ast.Node) []string { return d.list(value) })
		},
	})
}

// readNamed returns the earlier entries, each replaced by the one of its name in a mapping.
func readNamed[T any](d *decoder, node ast.Node, earlier map[string]T, read func(d *decoder, key, value ast.Node) T) map[string]T {
	entries := maps.Collect(maps.All(earlier))
	d.each(node, func(name string, key, value ast.Node) { entries[name] = read(d, key, value) })
	return entries
}

var serverName = regexp.MustCompile(`^[A-Za-z\d-]{1,32}$`)

func readServer(d *decoder, key, entry ast.Node) (s MCPServer) {
	faults := len(d.faults)
	d.mapping(entry, keyReaders{
		"command": func(n ast.Node) { s.Command = d.arguments(n) },
		"env":     func(n ast.Node) { s.Env = d.variables(n) },
		"url":     func(n ast.Node) { s.URL = d.address(n) },
		"tools":   func(n ast.Node) { s.Tools = d.list(n) },
		"timeout": func(n ast.Node) { s.Timeout = d.duration(n) },
		"headers": func(n ast.Node) {
			s.Headers = readNamed(d, n, nil, func(d *decoder, key, value ast.Node) string {
				names := d.variables(value)
				if len(names) != 1 {
					d.fail(key, "expected the name of one variable")
				}
				return strings.Join(names, "")
			})
		},
	})
	switch {
	case len(d.faults) > faults:
	case !serverName.MatchString(key.GetToken().Value):
		d.fail(key, "a server's name has at most 32 letters, digits and dashes")
	case (s.URL == "") == (len(s.Command) == 0):
		d.fail(key, "needs exactly one of command and url")
	case s.URL == "" && len(s.Headers) > 0, s.URL != "" && len(s.Env) > 0:
		d.fail(key, "env goes with a command, and headers with a url")
	}
	return s
}

func readPrice(d *decoder, key, entry ast.Node) (p Price) {
	faults := len(d.faults)
	required := 0 // counts the keys "input" and "output"
	dollars := func(n ast.Node) float64 {
		amount, err := strconv.ParseFloat(strings.TrimPrefix(n.GetToken().Value, "$"), 64)
		inRange := amount >= 0 && amount <= 1e6 // NaN is not.
		if err != nil || !inRange {
			d.fail(n, "expected US dollars for a million tokens, such as 3 or 0.25")
		}
		return amount
	}
	d.mapping(entry, keyReaders{
		"input": func(n ast.Node) {
			p.Input = dollars(n)
			required++
		},
		"output": func(n ast.Node) {
			p.Output = dollars(n)
			required++
		},
		"cache_read":  func(n ast.Node) { p.CacheRead = dollars(n) },
		"cache_write": func(n ast.Node) { p.CacheWrite = dollars(n) },
	})
	if len(d.faults) == faults && required < 2 {
		d.fail(key, "needs both input and output, as in {input: 3, output: 15}")
	}
	return p
}
