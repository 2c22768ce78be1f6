package proc

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
)

// systemVariables has patterns for the variables that any program may need, in upper case.
var systemVariables = strings.Fields(`
	PATH HOME USER LOGNAME PWD TMPDIR TMP TEMP TZ TERM NO_COLOR CI XDG_*_HOME LANG LANGUAGE LC_*
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES*
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR *_CA_BUNDLE LOOP_OWNER_*`)

// Usual reports whether a variable is the system's or a toolchain's, and is not a secret, unless installs need it. It is for [Command.Inherits].
func Usual(name string) bool {
	return secrets.IsForInstalls(name) || Harmless(name)
}

// Harmless is like [Usual], and leaves out every secret, even the password of a proxy.
func Harmless(name string) bool {
	upper := strings.ToUpper(name)
	isUsual := slices.ContainsFunc(slices.Concat(systemVariables, toolchain.Variables()), func(pattern string) bool {
		matches, _ := path.Match(pattern, upper)
		return matches
	})
	if !isUsual || secrets.LooksSecret(name) {
		return false
	}
	value := os.Getenv(name)
	return secrets.Scrub(secrets.MaskOf(context.Background()), value) == value
}

// NoSecrets returns a [Command.Inherits] that keeps back the variables that hold a secret, but for the proxy and registry settings.
func NoSecrets(ctx context.Context) func(name string) bool {
	held := secrets.Variables(ctx)
	if slices.ContainsFunc(held, func(name string) bool { return strings.HasPrefix(name, "GIT_CONFIG_") }) {
		held = append(held, "GIT_CONFIG_COUNT") // Git fails if a setting that this counts is missing.
	}
	return func(name string) bool { return !slices.Contains(held, name) || secrets.IsForInstalls(name) }
}
