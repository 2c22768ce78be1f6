package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"mvdan.cc/sh/v3/syntax"
)

func (c *Config) readAgents(d *decoder, node ast.Node) {
	agents := map[string]Agent{}
	maps.Copy(agents, c.Agents)
	d.each(node, func(name string, key, entry ast.Node) {
		faultsBefore := len(d.faults)
		a := readAgent(d, entry)
		// A repository can thus allow a command, or name a secret, without undoing the keys and the model in the user's own file.
		more := Agent{Allow: a.Allow, Secrets: a.Secrets}
		if (more.Allow != nil || more.Secrets != nil) && reflect.DeepEqual(a, more) {
			a = agents[name]
			a.Allow = slices.Concat(a.Allow, more.Allow)
			a.Secrets = slices.Concat(a.Secrets, more.Secrets)
		}
		ways := a.countLaunchers()
		runnable := ways == 1 || ways == 0 && slices.Contains(Presets, name)
		if len(d.faults) == faultsBefore && !runnable {
			d.fail(key, "needs exactly one of command, acp and provider")
		}
		agents[name] = a
	})
	c.Agents = agents
}

func readAgent(d *decoder, entry ast.Node) Agent {
	var a Agent
	d.mapping(entry, keyReaders{
		"command": func(n ast.Node) { a.Command = d.arguments(n) },
		"acp":     func(n ast.Node) { a.ACP = d.arguments(n) },
		"provider": func(n ast.Node) {
			a.Provider = d.text(n)
			d.oneOf(n, a.Provider, "anthropic", "openai", "openai-chat")
		},
		"base_url":   func(n ast.Node) { a.BaseURL = d.address(n) },
		"model":      func(n ast.Node) { a.Model = d.text(n) },
		"effort":     func(n ast.Node) { a.Effort = d.text(n) },
		"models":     func(n ast.Node) { a.Models = d.list(n) },
		"efforts":    func(n ast.Node) { a.Efforts = d.list(n) },
		"keys":       func(n ast.Node) { a.Keys = append([]string{}, d.variables(n)...) },
		"secrets":    func(n ast.Node) { a.Secrets = d.variables(n) },
		"window":     func(n ast.Node) { a.Window = d.number(n, 2000) },
		"max_output": func(n ast.Node) { a.MaxOutput = d.number(n, 1) },
		"fallback":   func(n ast.Node) { a.Fallback = d.text(n) },
		"allow":      func(n ast.Node) { a.Allow = d.commandPrefixes(n) },
	})
	return a
}

// countLaunchers counts which of Command, ACP and Provider an entry has.
func (a Agent) countLaunchers() int {
	n := 0
	for _, has := range []bool{len(a.Command) > 0, len(a.ACP) > 0, a.Provider != ""} {
		if has {
			n++
		}
	}
	return n
}

// commandPrefixes reads a list of command prefixes.
func (d *decoder) commandPrefixes(node ast.Node) []string {
	starts := []string{}
	for _, item := range d.items(node) {
		faultsBefore := len(d.faults)
		start := strings.TrimSpace(d.text(item))
		if len(d.faults) == faultsBefore && !isPlainCall(start) {
			const remedy = `write a program and perhaps its first arguments, as in "docker compose", with no wildcard, variable or operator`
			d.fail(item, "%q is not how one command begins; %s", start, remedy)
		}
		starts = append(starts, start)
	}
	return starts
}

// isPlainCall reports whether shell text is one program with its arguments, in which the shell would expand nothing but "~".
func isPlainCall(text string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || len(file.Stmts) != 1 || strings.HasPrefix(text, "-") {
		return false
	}
	for node := range syntax.Preorder(file) {
		switch n := node.(type) {
		case *syntax.File, *syntax.CallExpr, *syntax.Word, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Stmt:
			if n.Background || n.Negated {
				return false
			}
		case *syntax.Lit:
			if strings.Contains(n.Value, "*") {
				return false
			}
		default:
			return false
		}
	}
	return true
}
