//go:build ruleguard

// Package gorules has the project's own rules for golangci-lint, which reads this file. Nothing imports it.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

// effectInHeader refuses any statement in the header of an if or a switch, other than a declaration.
func effectInHeader(m dsl.Matcher) {
	m.Match(
		`if $first; $_ { $*_ }`,
		`if $first; $_ { $*_ } else { $*_ }`,
		`if $first; $_ { $*_ } else if $*_ { $*_ }`,
		`if $first; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $first; $_ { $*_ }`,
		`switch $first; { $*_ }`,
	).
		Where(!m["first"].Text.Matches(`^[\w, ]+ := `)).
		At(m["first"]).
		Report(`put "$first" on a line of its own`)

	// No pattern can stand for every chain of else-ifs. This finds the usual effects in the longer ones.
	m.Match(`$*_ = $*_`, `$_ += $_`, `$_ -= $_`, `$_++`, `$_--`).
		Where(m["$$"].Node.Parent().Is(`IfStmt`)).
		Report(`put "$$" on a line of its own`)
}
