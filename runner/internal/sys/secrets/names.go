package secrets

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A nameSignal is how strongly a name says that its value is a secret.
type nameSignal int

const (
	signalPublic  nameSignal = iota // For NEXT_PUBLIC_MAPS_KEY, not even the shape of a token counts.
	signalNone                      // For DATABASE_URL, only the value can tell.
	signalWeak                      // For STRIPE_KEY, the value must look random.
	signalListed                    // The settings list it as a key: the value must have a digit, or be long.
	signalCertain                   // For DB_PASSWORD, any value counts that is neither short nor common.
)

var (
	// A word may also end in one of these, as PGPASSWORD does.
	certainWords = strings.Fields("PASSWORD PASSWD PASSPHRASE SECRET TOKEN APIKEY ACCESSKEY SECRETKEY PRIVATEKEY ACCOUNTKEY SSHPASS")
	// These are certain only as a name's last word.
	passwordWords = strings.Fields("PASS PWD PW")
	weakWords     = strings.Fields("KEY KEYS AUTH AUTHORIZATION PAT CREDENTIAL CREDENTIALS CREDS SECRETS COOKIE SALT PEPPER JWT BEARER SIG SIGNATURE")
	// Before KEY, these say that it opens something.
	secretKeyWords = strings.Fields("API SECRET PRIVATE ACCESS ACCOUNT MASTER ENCRYPTION")
	// Before KEY, these say that it only identifies something.
	plainKeyWords = strings.Fields("CACHE SORT PARTITION FOREIGN GPG PGP SITE PROJECT ISSUE OBJECT HOST IDEMPOTENCY")
	publicWords   = strings.Fields("PUBLIC PUB PUBKEY PUBLISHABLE ANON")
	// A name that ends in one of these tells about a secret, and does not hold it.
	aboutWords = strings.Fields(`PATH FILE FILENAME DIR FOLDER SOCK SOCKET URL URI ENDPOINT HOST DOMAIN PORT REGION BUCKET ARN
		NAME USER USERNAME EMAIL ID IDS
		TYPE MODE METHOD PROVIDER BACKEND STORE HELPER COMMAND CMD ALGORITHM ALG VERSION PREFIX HEADER FIELD ISSUER AUDIENCE SCOPE SCOPES
		TTL TIMEOUT EXPIRY EXPIRES EXPIRATION LIFETIME LENGTH LIMIT SIZE COUNT ENABLED FINGERPRINT MODEL ENCODING
		ADDR ADDRESS TENANT REALM HASHER DERIVATION STRATEGY POLICY FORMAT SCHEME DRIVER CONTRACT SYMBOL`)
	// At a name's end, these only say which of several secrets it is, as in DB_PASSWORD_PROD.
	stageWords = strings.Fields(`PROD PRODUCTION LIVE STAGING STAGE UAT QA TEST DEV DEVELOPMENT LOCAL CI OLD NEW PREVIOUS PRIMARY SECONDARY REPLICA
		RO RW READONLY ADMIN ROOT B BASE`)
	// These tools keep a login under a name that does not say so.
	loginVariable = regexp.MustCompile(`^(?:BW_SESSION|OP_SESSION_\w+|SONAR_LOGIN|KUBE_?CONFIG_\w+|BUNDLE_\w+__\w+)$`)
)

// LooksSecret reports whether a variable is named like one that holds a secret.
func LooksSecret(name string) bool { return signalOf(name) > signalNone }

func signalOf(name string) nameSignal {
	words := wordsOf(name)
	if len(words) == 0 || name == "PWD" {
		return signalNone
	}
	isPublic := hasAny(words, publicWords) && !hasAny(words, []string{"SECRET", "PRIVATE", "PASSWORD", "DEV"})
	for len(words) > 1 && slices.Contains(stageWords, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	last := words[len(words)-1]
	before := ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	isAccessKey := before == "KEY" && slices.Contains(words, "ACCESS")
	switch {
	case isPublic:
		return signalPublic
	case loginVariable.MatchString(name):
		return signalWeak
	case last == "ID" && (before == "SECRET" || isAccessKey):
		return signalWeak
	case slices.Contains(aboutWords, last), last == "KEY" && slices.Contains(plainKeyWords, before):
		return signalNone
	case isCertainWord(last), slices.Contains(passwordWords, last), last == "KEY" && slices.Contains(secretKeyWords, before):
		return signalCertain
	case slices.ContainsFunc(words, isCertainWord), hasAny(words, weakWords), hasAny(words, passwordWords):
		return signalWeak
	}
	return signalNone
}

// signalOfListed is the signal of a variable that the settings list.
// They may list a server's region along with its key.
func signalOfListed(name string) nameSignal {
	if words := wordsOf(name); len(words) > 0 && slices.Contains(aboutWords, words[len(words)-1]) {
		return signalWeak
	}
	return signalListed
}

func isCertainWord(word string) bool {
	return slices.ContainsFunc(certainWords, func(end string) bool { return strings.HasSuffix(word, end) })
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// wordsOf splits a name in snake or camel case into words in upper case. It leaves out numbers.
func wordsOf(name string) []string {
	var spaced strings.Builder
	afterLower := false
	for _, r := range name {
		if afterLower && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToUpper(r))
		afterLower = unicode.IsLower(r)
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// installSettings has patterns for the variables that say where packages come from, and how to get there.
// A token that is only good for publishing, such as CARGO_REGISTRY_TOKEN or TWINE_PASSWORD, is not among them.
var installSettings = strings.Fields(`
	HTTP_PROXY HTTPS_PROXY ALL_PROXY FTP_PROXY GOPROXY GOSUMDB
	NPM_CONFIG_*PROXY NPM_CONFIG_*REGISTRY NPM_CONFIG___* YARN_*PROXY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY COREPACK_NPM_*
	PIP_PROXY PIP_*INDEX_URL PIP_FIND_LINKS PIPENV_PYPI_MIRROR UV_*INDEX* UV_FIND_LINKS POETRY_HTTP_BASIC_* PDM_PYPI_URL
	CARGO_HTTP_PROXY CARGO_REGISTRIES_* RUSTUP_DIST_SERVER
	JAVA_TOOL_OPTIONS JAVA_OPTS MAVEN_OPTS GRADLE_OPTS MVNW_* BUNDLE_*__* COMPOSER_AUTH NUGETPACKAGESOURCECREDENTIALS_*`)

// IsForInstalls reports whether a variable is a proxy or registry setting, without which a package manager may not work.
func IsForInstalls(name string) bool {
	upper := strings.ReplaceAll(strings.ToUpper(name), "/", "_") // npm has settings such as npm_config_//host/:_authToken.
	return slices.ContainsFunc(installSettings, func(pattern string) bool {
		matches, _ := path.Match(pattern, upper)
		return matches
	})
}

// InstallsLine is how a person is asked whether agents may have a variable that installs need.
func InstallsLine(name string) string { return name + "=… for installs" }
