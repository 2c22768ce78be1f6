package secrets

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	minSecretBytes = 8
	longValueBytes = 20
	maxWordyBytes  = 12

	// tokenShapes are the tokens that tell by their start what they are.
	tokenShapes = `sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{20,}|gh[pousr]_\w{20,}|` +
		`github_pat_\w{20,}|glpat-[\w-]{20,}|npm_\w{30,}|pypi-[\w-]{50,}|` +
		`hf_[A-Za-z]{30,}|loop_[A-Z2-7]{26}|xox[abposr]-[\w-]{10,}|(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[\w-]{35}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`

	// commonWords are what default passwords and placeholders are made of.
	commonWords = `password|passw0rd|passwd|pass|pwd|secret|token|key|api|access|auth|jwt|session|super|top|` +
		`my|your|our|the|a|an|some|not|no|so|very|for|in|is|to|` +
		`change|replace|insert|set|this|me|it|here|goes|please|only|real|insecure|unsafe|` +
		`default|example|sample|placeholder|none|null|unset|undefined|todo|redacted|x|` +
		`test|testing|dev|development|local|localhost|staging|prod|production|demo|ci|true|false|enabled|disabled|required|optional|` +
		`admin|administrator|root|user|guest|app|db|database|docker|` +
		`postgres|postgresql|mysql|mariadb|mongo|mongodb|redis|rabbitmq|elastic|minio|localstack|` +
		`keycloak|grafana|neo4j|oracle|django|rails|wordpress|ollama|lm|studio|sk|qwerty|letmein|welcome|abc`
)

var (
	token     = regexp.MustCompile(`^(?:` + tokenShapes + `)$`)
	common    = regexp.MustCompile(`^(?:(?:` + commonWords + `)|[\W_])*(?:(?:` + commonWords + `)(?:\d{1,4}|123456?))?\W*$`)
	madeUp    = regexp.MustCompile(`^(?:(?:dummy|fake|mock|` + commonWords + `)|[\W_])*$`)
	wordy     = regexp.MustCompile(`^[A-Z]?[a-z]+(?:[ _-][a-z]+)*$`) // Examples are "inventory" and "my-shop".
	counting  = regexp.MustCompile(`^1234(?:56?)?$`)
	reference = regexp.MustCompile(`^(?:\$[{(].*|\$[A-Z_]+|\$[a-z_]+|<.*>|\{\{.*\}\}|arn:.*|` +
		`(?:process|env|os|settings|config|conf|self|this|var|local|module|data|secrets|vault|params)(?:\.[a-z_]+)+|` +
		`[\w./-]+\.(?:json|pem|key|p8|p12|pfx|jks|txt|ya?ml))$`)
	mailAddress = regexp.MustCompile(`^[\w.+-]+@(?:[a-z\d-]+\.)+[a-z]{2,}$`)
	camelCase   = regexp.MustCompile(`^[a-z]{3,}(?:[A-Z][a-z]{2,})+$`)
	scheme      = regexp.MustCompile(`^(?i:bearer|basic|token)(?: |%20)`)
	privateKey  = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)(?:-----END|$)`)
	keyLine     = regexp.MustCompile(`[A-Za-z0-9+/]{20,}`)
	address     = regexp.MustCompile(`[A-Za-z][\w+.-]*://[^\s"'<>|]+`)
	nextAddress = regexp.MustCompile(`[,;|]([\w+]+://)`)
	login       = regexp.MustCompile(`(?:://([^\s/:"']*)(?::([^\s"']*?))?@([\w.\[\]:%-]*)(?:[/?#,|;\s"']|$))|` +
		`(?:^(\w+):(\S+)@tcp\(([^)]*))|(?::thin:(\w+)/(\S+)@/*([\w.:-]*))`)
	webhookHost = regexp.MustCompile(`^https://(?:hooks\.[^/]+|[^/]*\bwebhook\.[^/]+|[^/]*discord(?:app)?\.com/api/webhooks|` +
		`api\.telegram\.org|hc-ping\.com)/`)
	// odbcPassword matches the forms of a connection string that pair does not: with braces, or with spaces.
	odbcPassword = regexp.MustCompile(`(?i);\s*(?:pwd|password)(?:\s*=\s*\{([^}]*)\}| += *([^;"'\n]*))`)
	// pair matches a setting within a value, as in a connection string, a query, JSON or a command's flags.
	pair = regexp.MustCompile(`([\w.-]+(?:=|["']\s*:\s*)|(?i:[\w-]*(?:authorization|-key|-token)): )` +
		`(?:"([^"]*)"|'([^']*)'|((?i:(?:bearer|basic|token) )?[^\s"';&,?{]+))`)
)

// partsOf returns the texts within a value that are secret, which may be all of it, or none.
func partsOf(name, value string, s nameSignal) []string {
	value = strings.TrimSpace(value)
	if len(value) < minSecretBytes {
		return nil
	}
	parts := slices.Concat(privateKeyLines(value), logins(value), webhooks(name, value, s))
	for _, setting := range pairsIn(value) {
		parts = append(parts, unstructuredParts(setting.value, signalOf(setting.name))...)
	}
	if len(parts) == 0 {
		parts = unstructuredParts(value, s)
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

type setting struct{ name, value string }

func pairsIn(text string) []setting {
	if !strings.ContainsAny(text, "=:") {
		return nil
	}
	var settings []setting
	for _, m := range pair.FindAllStringSubmatch(text, -1) {
		value := m[2] + m[3] + m[4]
		settings = append(settings, setting{strings.Trim(m[1], "=:\"' \t"), value})
		if strings.Contains(value, "=") { // One setting may hold others, as in OPTS="-Dpassword=…".
			settings = append(settings, pairsIn(value)...)
		}
	}
	for _, m := range odbcPassword.FindAllStringSubmatch(text, -1) {
		settings = append(settings, setting{"password", m[1] + m[2]})
	}
	return settings
}

// unstructuredParts returns the lines of a value that has no structure, if its name or its shape says that it is a secret.
func unstructuredParts(value string, s nameSignal) []string {
	if s == signalPublic {
		return nil
	}
	if credentials := scheme.ReplaceAllString(value, ""); credentials != value {
		value = credentials
		s = max(s, signalWeak)
	}
	if token.MatchString(value) {
		s = max(s, signalWeak)
	}
	if s == signalNone || isLocation(value) || isPublicKey(value) {
		return nil
	}
	var lines []string
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		mayBeKey := len(line) >= longValueBytes || strings.ContainsAny(line, "0123456789")
		isListedKey := s == signalListed && mayBeKey
		convincing := s == signalCertain || isListedKey || looksRandom(line)
		if convincing && !isCommon(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// isCommon reports whether a value is too short or too ordinary to be kept out of honest text.
func isCommon(value string) bool {
	if len(value) < minSecretBytes || wordy.MatchString(value) && len(value) <= maxWordyBytes {
		return true
	}
	isShortNumber := strings.Trim(value, "0123456789") == "" && len(value) < 12
	repeatsOneCharacter := strings.Trim(value, value[:1]+"-") == ""
	return isShortNumber || repeatsOneCharacter || isPlaceholder(value)
}

// isOrdinaryWord reports whether a value reads like ordinary words, and yet is not a default.
func isOrdinaryWord(value string) bool {
	return len(value) >= 6 && wordy.MatchString(value) && !madeUp.MatchString(value)
}

// isPlaceholder reports whether a value is a default, or stands for one that is yet to be filled in.
func isPlaceholder(value string) bool {
	if reference.MatchString(value) || counting.MatchString(value) {
		return true
	}
	plain := strings.ToLower(value[:1]) + value[1:]
	if value == strings.ToUpper(value) {
		plain = strings.ToLower(value)
	}
	if !isASCII(plain) {
		return false
	}
	return common.MatchString(plain) || len(plain) < longValueBytes && madeUp.MatchString(plain)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

var (
	// manyChanges matches a run that goes back and forth between letters and digits more often than a name such as argon2id does.
	manyChanges  = regexp.MustCompile(`\pL\d+\pL+\d|\d\pL+\d+\pL`)
	passwordSign = regexp.MustCompile(`^\S*[!#$%&*?@^]\S*$`)
)

// looksRandom tells a generated value, or a made-up password, from a name such as us-east-1, localhost:8080 or pbkdf2_sha256.
func looksRandom(value string) bool {
	if !strings.ContainsFunc(value, unicode.IsLetter) || mailAddress.MatchString(value) {
		return false
	}
	if hasBothCases(value) && passwordSign.MatchString(value) {
		return true
	}
	mixed := 0
	for _, run := range strings.FieldsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		hasDigit := strings.ContainsFunc(run, unicode.IsDigit)
		isDense := hasBothCases(run) || manyChanges.MatchString(run) || len(run) >= maxWordyBytes
		looksGenerated := len(run) >= minSecretBytes && hasDigit && isDense
		if len(run) >= longValueBytes || looksGenerated {
			return true
		}
		if len(run) >= 4 && hasDigit {
			mixed++
		}
	}
	return mixed >= 3 // It is in groups, as a licence key is.
}

func hasBothCases(text string) bool {
	return strings.ContainsFunc(text, unicode.IsUpper) && strings.ContainsFunc(text, unicode.IsLower)
}

// isLocation reports whether a value only says where something is. A key in base64 may begin with a slash too.
func isLocation(value string) bool {
	switch {
	case strings.HasPrefix(value, "~/"), strings.HasPrefix(value, "./"), strings.HasPrefix(value, "../"):
		return true
	case strings.HasPrefix(value, "/"):
		top, _, _ := strings.Cut(value[1:], "/")
		_, err := os.Stat("/" + top)
		topExists := top != "" && err == nil
		return topExists || strings.Contains(value, ".") || value == strings.ToLower(value)
	}
	return filepath.IsAbs(value) || address.FindString(value) == value
}

func isPublicKey(value string) bool {
	starts := []string{"ssh-rsa ", "ssh-ed25519 ", "ecdsa-sha2-", "pk_live_", "pk_test_", "-----BEGIN "}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(value, start) })
}

// privateKeyLines returns each line by itself, so that a key is known however it is indented or quoted.
func privateKeyLines(text string) []string {
	if !strings.Contains(text, "PRIVATE KEY") {
		return nil
	}
	const openSSHHeader = "b3BlbnNzaC1rZXktdjE" // All keys of a type have the same first line.
	var lines []string
	for _, m := range privateKey.FindAllStringSubmatch(text, -1) {
		for _, line := range keyLine.FindAllString(strings.ReplaceAll(m[1], `\n`, "\n"), -1) {
			if !strings.HasPrefix(line, openSSHHeader) || len(line) > 70 {
				lines = append(lines, line)
			}
		}
	}
	return lines
}
