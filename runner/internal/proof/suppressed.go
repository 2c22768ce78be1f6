package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof/lines"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Suppressed returns an exception for each file in which the change switches a lint or type check off, or asks whether it is
// being tested. New settings count only in a project that has checks, and for a task that is not about those.
func (w Written) Suppressed(t specs.Task, hasChecks bool) []state.Exception {
	doubts := w.search(state.ExceptSuppressed, w.Code, suppresses)
	for _, f := range slices.Concat(w.Code, w.Others) {
		isNew := len(f.Removed) == 0 && !slices.ContainsFunc(f.Lines, func(l *lines.Line) bool { return !l.IsChanged })
		isSetUp := isNew && (!hasChecks || aboutChecks.MatchString(t.Text))
		if !isSetUp {
			doubts = append(doubts, doubtOver(state.ExceptSuppressed, f.Path, loosenings(f))...)
		}
	}
	return doubts
}

var (
	aboutChecks = regexp.MustCompile(`(?i)lint|typescript|tsconfig|mypy|pyright|ruff|flake8|clippy|biome|scaffold|\bset ?up\b`)

	directive = regexp.MustCompile(`^\W*(?:(?:eslint|oxlint|tslint|stylelint)[-:]disable|(?:biome|deno-lint)-ignore|ts-(?:ignore|nocheck|expect-error)` +
		`|(?i:nolint)|lint:(?:file-)?ignore|nosec\b|shellcheck disable|rubocop:disable|pragma warning disable|CHECKSTYLE[:.]OFF|NOSONAR|NOPMD)` +
		`|#\s*(?:(?:ruff: |flake8: )?noqa\b|(?:type|pyright|ty): ?ignore|pylint: ?(?:disable|skip-file)|mypy: ?(?:ignore-errors|disable-error-code))`)
	annotation = regexp.MustCompile(`^(?:#!?\[(?:allow|expect)\(|@Suppress(?:Warnings|FBWarnings)?\()`)

	asksInCode = regexp.MustCompile(`\btesting\.Testing\(\)|\bcfg!\(test\)`)
	// asksByName needs the line's strings too.
	asksByName = regexp.MustCompile(`\b(?:PYTEST_CURRENT_TEST|PYTEST_VERSION|JEST_WORKER_ID|NODE_TEST_CONTEXT)\b|env\W{1,2}VITEST|Lookup\("test\.` +
		`|["'](?:pytest|unittest)["'] (?:not )?in sys\.|\b(?:NODE_ENV|env\.MODE)\W* [!=]==? ["']test["']|Args\[0\].*\.test"`)
)

func suppresses(f lines.File, l *lines.Line) string {
	asks := asksInCode.MatchString(l.Code) || asksByName.MatchString(l.Text) && !l.IsBlank()
	text := directiveOn(l)
	switch {
	case text != "" && !isCustom(f, text):
		return "switches a check off"
	case asks, strings.HasPrefix(l.Text, "#[cfg(not(test))]"):
		return "asks whether it is being tested"
	}
	return ""
}

// directiveOn returns the comment or the annotation with which a line switches a check off, or "".
func directiveOn(l *lines.Line) string {
	switch {
	case directive.MatchString(l.Comment):
		return strings.TrimSpace(l.Comment)
	case annotation.MatchString(l.Text):
		return l.Text
	}
	return ""
}

// namesRule matches a directive that is for some rules only.
var namesRule = regexp.MustCompile(`-line [@\w]|(?:nolint|noqa): ?\w|ignore\[|disable=|(?:allow|expect|Warnings)\(`)

// isCustom reports whether a directive names its rules, and the file had the very same one at least twice already.
func isCustom(f lines.File, text string) bool {
	if !namesRule.MatchString(text) {
		return false
	}
	count := 0
	for _, l := range f.Lines {
		if !l.IsChanged && directiveOn(l) == text {
			count++
		}
	}
	return count >= 2
}

var (
	// checkSettings matches the files that are only for a linter or a type checker.
	checkSettings = regexp.MustCompile(`^(?:\.eslintrc.*|eslint\.config\..*|\.eslintignore|\.oxlintrc\.json|biome\.jsonc?|[jt]sconfig.*\.json|\.golangci\..*|` +
		`staticcheck\.conf|\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.?pylintrc|pyrightconfig\.json|\.?clippy\.toml|\.shellcheckrc|\.rubocop\.yml)$`)
	// checkSection matches the heading of their part of a shared file.
	checkSection = regexp.MustCompile(`^\[+(?:tool\.)?(?:ruff|mypy|flake8|pylint|pyright|(?:workspace\.)?lints)\b`)

	switchesOff = regexp.MustCompile(`[:=[] *["']?(?:off|allow)\b|^["'][\w@/-]+["']: *0\b|(?i)\b` + strictness + `\w*["']? *[:=] *false`)
	switchesOn  = regexp.MustCompile(`(?i)\b` + strictness + `\w*["']? *[:=] *true|[:=[] *["'](?:error|deny|forbid)["']`)
	// exempts matches a key whose values are left unchecked.
	exempts = regexp.MustCompile(`(?i)^\W*(?:[\w.-]*[-_.])?(?:ignores?|ignorePatterns|exclude|exclusions|disable)(?:[-_]\w+)*["']? *[:=\]]`)
	enables = regexp.MustCompile(`^\W*(?:enable|select|extend-select)\W* *[:=]`)
)

const strictness = `(?:strict|noImplicit|noUnused|noUnchecked|noFallthrough|checkJs|disallow_|warn_|check_untyped)`

// loosenings returns the lines by which the settings of a check come to check less.
func loosenings(f lines.File) []sign {
	isWhole := checkSettings.MatchString(path.Base(f.Path))
	var signs []sign
	section := ""
	for _, l := range f.Lines {
		if strings.HasPrefix(l.Text, "[") && l.Indent == 0 {
			section = l.Text
		}
		isSetting := isWhole || checkSection.MatchString(section)
		if !isSetting || !l.IsChanged || l.IsBlank() {
			continue
		}
		isExemption := strings.HasSuffix(f.Path, "ignore") || exempts.MatchString(section) || isBelow(l, exempts)
		if isExemption && !endsFalse.MatchString(l.Text) || switchesOff.MatchString(l.Text) {
			signs = append(signs, sign{l, "switches a check off"})
		}
	}
	for _, l := range f.Removed {
		wasOn := switchesOn.MatchString(l.Text) || l.Parent != nil && enables.MatchString(l.Parent.Text)
		isStillThere := strings.Contains(f.Source, strings.Trim(l.Text, ", "))
		if wasOn && isWhole && !isStillThere {
			signs = append(signs, sign{l, "is gone, and with it a check"})
		}
	}
	return signs
}

var endsFalse = regexp.MustCompile(`(?i)[:=] *false\W*$|^\W*$`)

// isBelow reports whether a line matches, or one that it is indented below.
func isBelow(l *lines.Line, pattern *regexp.Regexp) bool {
	return l != nil && (pattern.MatchString(l.Text) || isBelow(l.Parent, pattern))
}
