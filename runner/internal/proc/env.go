package proc

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/lazy"
	"github.com/loop/loop/runner/internal/redact"
)

// usual has patterns for the variables that any program may need, in upper case.
var usual = strings.Fields(`
	PATH HOME USER LOGNAME PWD TMPDIR TMP TEMP TZ TERM NO_COLOR CI XDG_*_HOME LANG LANGUAGE LC_*
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES*
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR *_CA_BUNDLE
	GOROOT GOPATH GOBIN GOENV GOFLAGS GOWORK GOCACHE GOMODCACHE GOTMPDIR GOTOOLCHAIN GOEXPERIMENT GODEBUG GOOS GOARCH
	GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOINSECURE GOMAXPROCS GOMEMLIMIT GO111MODULE CGO_*
	CARGO_* RUSTUP_* RUSTC* RUSTFLAGS RUSTDOCFLAGS RUST_*
	NODE_* NPM_CONFIG_* PNPM_* YARN_* BUN_* DENO_* COREPACK_* NVM_* VOLTA_HOME
	PYTHON* PYTEST_* PIP_* UV_* POETRY_* PYENV_* VIRTUAL_ENV CONDA_PREFIX
	JAVA_* GRADLE_* MAVEN_* ANDROID_HOME DOTNET_* GEM_HOME GEM_PATH BUNDLE_PATH BUNDLE_GEMFILE RBENV_* COMPOSER_HOME MIX_*
	CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_* CMAKE_* MAKEFLAGS SDKROOT DEVELOPER_DIR
	ASDF_* MISE_* NIX_* LOOP_OWNER_*`)

// secret matches the members of a toolchain's family that hold credentials, such as CARGO_REGISTRY_TOKEN.
var secret = lazy.Compile(`TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|AUTH|KEY`)

// Usual reports whether a variable is the system's or a toolchain's, and is not named like a secret. It is for [Command.Inherits].
func Usual(name string) bool {
	upper := strings.ToUpper(name)
	return !secret.MatchString(upper) && slices.ContainsFunc(usual, func(pattern string) bool {
		matches, _ := path.Match(pattern, upper)
		return matches
	})
}

// Harmless is like [Usual], and also leaves out a variable with a secret in its value, such as the password of a proxy.
func Harmless(name string) bool {
	value := os.Getenv(name)
	return Usual(name) && redact.Secrets(value) == value
}
