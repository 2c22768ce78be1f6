package secrets

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// assignment matches a line of a .env file, or of most other formats for settings.
var assignment = regexp.MustCompile(`(?m)^[ \t-]*(?:export +)?["']?([\w.-]+)["']?[ \t]*(?:=|:[ \t])[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(.*))`)

var unescaper = strings.NewReplacer(`\\`, `\`, `\$`, "$", `\"`, `"`, "\\`", "`")

// InFile returns the secrets that a file of settings has, such as .env, or that a file is, such as master.key.
func InFile(file, content string) []Secret {
	var found []Secret
	for _, m := range assignment.FindAllStringSubmatch(content, -1) {
		unquoted, _, _ := strings.Cut(m[4], " #")
		if strings.Contains(unquoted, "(") && !strings.Contains(unquoted, "@") { // It is code that computes the value.
			continue
		}
		value := strings.TrimSpace(m[2] + m[3] + unquoted)
		parts := partsOf(m[1], value, signalOf(m[1]))
		// A program that reads the file takes away backticks around a value, and the escapes within double quotes.
		if read := unescaper.Replace(m[2]) + m[3] + strings.Trim(strings.TrimSpace(unquoted), "`"); read != value {
			parts = append(parts, partsOf(m[1], read, signalOf(m[1]))...)
		}
		found = addNew(found, Secret{Name: m[1], Source: file, whole: value, parts: parts})
	}
	found = addWithin(found, file, content)
	content = strings.TrimSpace(content)
	if len(found) == 0 && !strings.ContainsAny(strings.TrimRight(content, "="), " \n=") {
		found = addNew(found, Secret{Name: "the key", Source: file, parts: unstructuredParts(content, signalOf(path.Base(file)))})
	}
	return found
}

// InCommands returns the secrets that commands or addresses of the settings spell out.
func InCommands(commands []string) []Secret {
	var found []Secret
	for _, command := range commands {
		found = addWithin(found, Settings, command)
	}
	// What the shell would expand is a command or a variable, and no value.
	return slices.DeleteFunc(found, func(s Secret) bool { return strings.ContainsAny(strings.Join(s.parts, ""), "$`") })
}

func addWithin(found []Secret, source, text string) []Secret {
	for _, s := range pairsIn(text) {
		parts := partsOf(s.name, s.value, signalOf(s.name))
		found = addNew(found, Secret{Name: strings.TrimLeft(s.name, "-"), Source: source, whole: s.value, parts: parts})
	}
	found = addNew(found, Secret{Name: "a private key", Source: source, parts: privateKeyLines(text)})
	found = addNew(found, Secret{Name: "a password", Source: source, parts: logins(text)})
	return addNew(found, Secret{Name: "a webhook", Source: source, parts: webhooks("", text, signalNone)})
}

// addNew leaves out what is known already.
func addNew(found []Secret, s Secret) []Secret {
	s.parts = slices.DeleteFunc(s.parts, func(part string) bool {
		return slices.ContainsFunc(found, func(earlier Secret) bool { return slices.Contains(earlier.parts, part) })
	})
	if len(s.parts) == 0 {
		return found
	}
	return append(found, s)
}

const (
	quotedName = `(?i:[\w.-]*(?:secret|token|passw(?:or)?d|passphrase|credentials?|api[_-]?key|access[_-]?key|private[_-]?key|cookie)[\w-]*|` +
		`[\w.-]*[_-](?:key|pass|pwd|pat|auth))`
	// unquotedName is narrower, since what follows it has no quotes: "token_test.go:12" and "TestToken: failed" are not secrets.
	unquotedName = `(?i:(?:[\w-]*[_-])?(?:secret|token|passw(?:or)?d|passphrase|api[_-]?key)(?:[_-][\w-]*)?|[\w-]*[_-](?:key|pass|pwd))`
)

var (
	// The first group of each lookalike stays.
	lookalikes = []*regexp.Regexp{
		regexp.MustCompile(`()-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|$)`),
		regexp.MustCompile(`()\b(?:` + tokenShapes + `)`),
		regexp.MustCompile(`((?i:authorization)["']?\s*[:=]\s*["']?(?:\w+ )?|\bBearer )[\w.~+/=-]{8,}`),
		regexp.MustCompile(`(?m)()(?:^[ -]?[A-Za-z0-9+/=]+\r?\n)+[ +-]?-----END [A-Z ]*PRIVATE KEY-----`), // An excerpt may have cut off its start.
		regexp.MustCompile(`((?i:\bcookie): ?)[^\n]+`),
		regexp.MustCompile(`(\b` + quotedName + `["']?(?: ?= ?|: ?)["'])[^"'\n]+`),
		regexp.MustCompile(`((?:^|[\s"'{,;?&(#+-])` + unquotedName + `(?:["']?(?: ?= ?|: ?)))[^\s"'&\[=][^\s"'&,}]{3,}`),
		regexp.MustCompile(`(\s--` + unquotedName + ` )[^\s-]\S{3,}`),
	}
	userInfo = regexp.MustCompile(`(://[^\s/:@]*:)[^\s/]+@|(://)[^\s/:@]{16,}@`)
	colours  = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
)

// Scrub masks the known secrets, and also whatever only looks like one. It is for short texts
// that people will share and no program reads, where masking too much does no harm.
func Scrub(known Mask, text string) string {
	text = colours.ReplaceAllString(text, "") // A colour would hide where a word begins.
	text = known.Text(text)
	for _, word := range known.words {
		text = strings.ReplaceAll(text, word, redacted)
	}
	for _, lookalike := range lookalikes {
		text = lookalike.ReplaceAllString(text, "${1}"+redacted)
	}
	return userInfo.ReplaceAllString(text, "${1}${2}"+redacted+"@")
}
