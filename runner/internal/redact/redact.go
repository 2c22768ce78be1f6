// Package redact takes secrets and home paths out of text that will be kept or shared.
//
// It goes by the environment and by well-known shapes, so a secret that has neither stays in.
package redact

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/loop/loop/runner/internal/lazy"
)

const (
	mark       = "[redacted]"
	secretName = `(?i:[\w.-]*(?:secret|token|passw(?:or)?d|passphrase|credentials?|api[_-]?key|access[_-]?key|private[_-]?key|cookie)[\w-]*|[\w.-]*[_-](?:key|pass|pwd|pat|auth))`
	// assigned is narrower, since what follows it has no quotes: "token_test.go:12" and "TestToken: failed" are no secrets.
	assigned       = `(?i:(?:[\w-]*[_-])?(?:secret|token|passw(?:or)?d|passphrase|api[_-]?key)(?:[_-][\w-]*)?|[\w-]*[_-](?:key|pass|pwd))`
	shortestSecret = 6 // or "true" and "1" would vanish everywhere
)

var (
	secretVariable = lazy.Compile(`^` + secretName + `$`)
	// The first group of each stays.
	shapes = []*lazy.Regexp{
		lazy.Compile(`()-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|$)`),
		lazy.Compile(`()\b(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|npm_\w{30,}|loop_[A-Z2-7]{26}|` +
			`xox[abposr]-[\w-]{10,}|(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[\w-]{35}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
		lazy.Compile(`((?i:authorization)["']?\s*[:=]\s*["']?(?:\w+ )?|\bBearer )[\w.~+/=-]{8,}`),
		lazy.Compile(`(?m)()(?:^[ -]?[A-Za-z0-9+/=]+\r?\n)+[ +-]?-----END [A-Z ]*PRIVATE KEY-----`), // an excerpt may have cut off its start
		lazy.Compile(`((?i:\bcookie): ?)[^\n]+`),
		lazy.Compile(`(\b` + secretName + `["']?(?: ?= ?|: ?)["'])[^"'\n]+`),
		lazy.Compile(`((?:^|[\s"'{,;?&(#+-])` + assigned + `(?:["']?(?: ?= ?|: ?)))[^\s"'&\[=][^\s"'&,}]{3,}`),
		lazy.Compile(`(\s--` + assigned + ` )[^\s-]\S{3,}`),
	}
	inURL    = lazy.Compile(`(://[^\s/:@]*:)[^\s/]+@|(://)[^\s/:@]{16,}@`)
	colours  = lazy.Compile(`\x1b\[[0-9;]*[A-Za-z]`)
	homePath = lazy.Compile(`(^|[^\w.~/-]|://|(?:^|\s)-[A-Za-z])(?:/home|/Users|[A-Z]:\\+Users)[/\\]+[\pL\pN._@-]+`)
)

// Text returns text without secrets, with a dot for the folder root, and a tilde for anyone's home.
func Text(text, root string) string {
	home, _ := os.UserHomeDir()
	return homePath.ReplaceAllString(withoutFolder(withoutFolder(Secrets(text), root, "."), home, "~"), "${1}~")
}

// Secrets is [Text] that leaves paths as they are.
func Secrets(text string) string {
	text = colours.ReplaceAllString(text, "") // or one would hide where a word begins
	var values []string
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortestSecret && isSecretName(name) {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	for _, value := range values {
		text = strings.ReplaceAll(text, value, mark)
	}
	for _, shape := range shapes {
		text = shape.ReplaceAllString(text, "${1}"+mark)
	}
	return inURL.ReplaceAllString(text, "${1}${2}"+mark+"@")
}

var secretNames sync.Map // since a report has tens of thousands of texts

func isSecretName(variable string) bool {
	is, known := secretNames.Load(variable)
	if !known {
		is = secretVariable.MatchString(variable)
		secretNames.Store(variable, is)
	}
	return is == true
}

func withoutFolder(text, folder, sign string) string {
	if !filepath.IsAbs(folder) || filepath.Dir(folder) == folder || !strings.Contains(text, filepath.Clean(folder)) {
		return text
	}
	whole := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(filepath.Clean(folder)) + `($|[^\w-])`)
	for range 2 { // two that share a separator, as in PATH, cannot match in one pass
		text = whole.ReplaceAllString(text, "${1}"+sign+"${2}")
	}
	return text
}
