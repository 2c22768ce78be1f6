package config

import (
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/ast"
)

// Sandbox says where tests and an agent's programs may write. Its zero value is the usual folders and no others.
type Sandbox struct {
	Off   bool     // commands may write anywhere
	Write []string // more folders or files: absolute, from "~", or from the repository's root
}

// readSandbox takes "on", "off" or "{write: PATHS}". Each replaces all that an earlier file said.
func readSandbox(d *decoder, node ast.Node) (s Sandbox) {
	if isMapping(node) {
		d.mapping(node, keyReaders{"write": func(n ast.Node) { s.Write = d.paths(n) }})
		return s
	}
	word := node.GetToken().Value
	switch {
	case isOn(word):
	case isOff(word):
		s.Off = true
	default:
		d.fail(node, "expected on, off, or more places to write to, as in {write: [~/.cache/mytool]}")
	}
	return s
}

func (d *decoder) paths(node ast.Node) (paths []string) {
	items := d.items(node)
	if list, isList := node.(*ast.SequenceNode); isList && len(items) < len(list.Values) {
		d.fail(node, `a path is empty; for your whole home folder, put "~" in quotes`)
	}
	for _, item := range items {
		faults := len(d.faults)
		path := d.text(item)
		first, _, _ := strings.Cut(path, "/")
		switch {
		case len(d.faults) > faults:
		case strings.TrimSpace(path) == "" || strings.ContainsFunc(path, unicode.IsControl):
			d.fail(item, "%q is not a path", path)
		case strings.HasPrefix(first, "~") && first != "~":
			d.fail(item, "%q: only your own home folder can be written as ~/; give the full path", path)
		case strings.Contains(path, "$"):
			d.fail(item, "%q: variables are not expanded; begin with ~/ or /, or give it from the repository's root", path)
		case strings.ContainsAny(path, "*?"):
			d.fail(item, "%q: globs are not expanded; name the folder, and all below it may be written", path)
		}
		paths = append(paths, path)
	}
	return paths
}
