//go:build ruleguard

// Package gorules has the project's own rules for golangci-lint, which reads this file. Nothing imports it.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

// effectInHeader refuses any statement in the header of an if or a switch, other than a declaration.
func effectInHeader(m dsl.Matcher) {
	m.Match(
		`if $first; $_ { $*_ }`,
		`if $first; $_ { $*_ } else $_`,
		`switch $first; $_ { $*_ }`,
		`switch $first; { $*_ }`,
	).
		Where(!m["first"].Text.Matches(`^[\w, ]+ := `)).
		At(m["first"]).
		Report(`put "$first" on a line of its own`)
}
