package toolchain

import (
	"path"
	"regexp"
	"strings"
)

const cargoToml = "Cargo.toml"

var rust = language{
	sources:         ".rs",
	manifests:       "Cargo.toml Cargo.lock",
	moduleExtension: ".rs",
	roots:           cargoToml,
	entryPoints:     "lib.rs",
	leftovers:       ".rustc_info.json", // Cargo notes its compiler's version even when it only fetches.
	buildFolders:    "target/",
	variables:       "CARGO_* RUSTUP_* RUSTC* RUSTFLAGS RUSTDOCFLAGS RUST_*",
	commands: commands{
		programs:   "cargo rustc rustfmt rustdoc rustup wasm-pack",
		scripts:    "cargo make, cargo xtask",
		publishing: "cargo publish, cargo yank, cargo release, wasm-pack publish, cargo workspaces publish, cargo ws publish, cargo lambda deploy, cargo shuttle deploy",
		local:      "cargo publish --dry-run",
		profiles:   ".cargo/env",
	},
	libraries: "$RUSTUP_HOME/toolchains|$HOME/.rustup/toolchains",
	caches: []cache{
		{
			tools:    "cargo",
			projects: cargoToml,
			folders:  "$CARGO_HOME/registry $CARGO_HOME/git $CARGO_TARGET_DIR|$CARGO_BUILD_TARGET_DIR $CARGO_BUILD_BUILD_DIR",
			locks:    "$CARGO_HOME/.package-cache $CARGO_HOME/.package-cache-mutate",
		},
		{tools: "sccache", projects: "Cargo.toml CMakeLists.txt", folders: "$SCCACHE_DIR|$XDG_CACHE_HOME/sccache"},
	},
	detect:      detectRust,
	launchWords: "cargo",
	needs:       "cargo:Cargo.toml",
	settings: []settingsFile{
		{"**/.cargo/config{,.toml}", wholeFile},
		{"**/Cargo.toml", sectionsMatching(`^\[+(?:test|profile\.test|patch)\b`, `^(?:test|doctest|harness|autotests|default-members)\s*=`)},
	},
}

var cargoStaysHere = regexp.MustCompile(`(?m)^\s*(?:(?:net\.)?offline\s*=\s*true|directory\s*=)`)

func detectRust(f folder) part {
	if !f.has(cargoToml) {
		return part{}
	}
	manifest := f.read(cargoToml)
	p := part{
		commands:   map[purpose]string{},
		formatters: []Formatter{{Command: "cargo fmt --all", files: "*.rs"}},
		workspace:  strings.Contains(manifest, "[workspace]"),
	}
	packages := ""
	p.standsApart = !strings.Contains(manifest, "cargo-fuzz")
	if p.workspace {
		packages = " --workspace"
	}
	p.commands[forTests] = "cargo test" + packages // It builds the programs too, so there is no separate build.
	// Cargo fetches what it needs in any case, and offline that may be less than all. So fetching ahead may fail.
	if strings.Contains(f.read("Cargo.lock"), "\nsource = ") && !cargoStaysHere.MatchString(f.read(".cargo/config.toml", ".cargo/config")) {
		p.setup = []Step{{Command: "cargo fetch --locked || true", Locked: true}}
	}
	if f.has("{,.}rustfmt.toml") || f.ciMentions("cargo fmt") {
		p.commands[forFormat] = "cargo fmt --all --check"
	}
	if f.has("{,.}clippy.toml") || strings.Contains(manifest, "lints.clippy") || f.ciMentions("clippy") {
		p.commands[forLint] = "cargo clippy --all-targets" + packages
		if f.ciMentions("-D warnings") || f.ciMentions("-Dwarnings") {
			p.commands[forLint] += " -- -D warnings"
		}
	}
	return p
}

// cargoDefaults adds the usual CARGO_HOME.
func cargoDefaults(p places) { p["CARGO_HOME"] = p.expand("$HOME/.cargo") }

// MayHaveInlineTests reports whether a file's language keeps tests in the files of the code.
func MayHaveInlineTests(file string) bool { return path.Ext(file) == ".rs" }

var rustTests = regexp.MustCompile(`(?m)^\s*#\[(?:cfg\(test\)|(?:\w+::)?test\b)`)

// InlineTests returns the part of a source file that is its tests: by convention, all from the first one on.
func InlineTests(file string, src []byte) string {
	if !MayHaveInlineTests(file) {
		return ""
	}
	at := rustTests.FindIndex(src)
	if at == nil {
		return ""
	}
	return string(src[at[0]:])
}
