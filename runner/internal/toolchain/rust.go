package toolchain

import (
	"regexp"
	"slices"

	"github.com/BurntSushi/toml"

	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

const cargoToml = "Cargo.toml"

var rust = language{
	sources:         ".rs",
	notation:        syntax.Braces,
	declaresTest:    regexp.MustCompile(`#\[(?:\w+::)?\w*test\b`),
	manifests:       "Cargo.toml Cargo.lock",
	moduleExtension: ".rs",
	roots:           cargoToml,
	entryPoints:     "lib.rs",
	leftovers:       ".rustc_info.json " + ownBuildFolder + "/", // Cargo notes its compiler's version even when it only fetches.
	buildFolders:    "target/ " + ownBuildFolder + "/",
	variables:       "CARGO_* RUSTUP_* RUSTC* RUSTFLAGS RUSTDOCFLAGS RUST_*",
	commands: commands{
		programs: "cargo rustc rustfmt rustdoc rustup wasm-pack",
		scripts:  "cargo make, cargo xtask",
		publishing: `cargo publish, cargo yank, cargo release, wasm-pack publish, cargo workspaces publish,
			cargo ws publish, cargo lambda deploy, cargo shuttle deploy`,
		local:    "cargo publish --dry-run",
		profiles: ".cargo/env",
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
		{"**/Cargo.toml", tomlSettings(isCargoTestSetting, wholeFile)},
	},
	inlineTests:   regexp.MustCompile(`(?m)^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b)`),
	layoutFree:    ".rs",
	testCalls:     []string{testSubcommand("cargo")},
	defaultPlaces: cargoDefaults,
	installs:      installs{plain: "cargo fetch, rustup", judge: judgeCargoInstall},
	isolation:     isolation{env: cargoEnv, files: cargoFiles, forgetBuilds: forgetCargoBuilds},
	generated:     generated{beside: []folderBeside{{"target", cargoToml, Built}}, files: "*.rlib"},
}

func detectRust(f folder) part {
	if !f.has(cargoToml) {
		return part{}
	}
	manifest := f.readTOML(cargoToml)
	p := part{
		commands:   map[purpose]string{},
		formatters: []Formatter{{Command: "cargo fmt --all", files: "*.rs"}},
		workspace:  manifest.has("workspace"),
	}
	packages := ""
	p.hasSeparateTests = !manifest.has("package", "metadata", "cargo-fuzz")
	if p.workspace {
		packages = " --workspace"
	}
	p.commands[forTests] = "cargo test" + packages // It builds the programs too, so there is no separate build.
	// Cargo fetches what it needs in any case, and offline that may be less than all. So fetching ahead may fail.
	if locksForeignCrates(f) && !cargoStaysOffline(f) {
		p.setup = []Step{{Command: "cargo fetch --locked || true", Locked: true}}
	}
	if f.has("{,.}rustfmt.toml") || f.ciMentions("cargo fmt") {
		p.commands[forFormat] = "cargo fmt --all --check"
	}
	hasLints := manifest.has("lints", "clippy") || manifest.has("workspace", "lints", "clippy")
	if hasLints || f.has("{,.}clippy.toml") || f.ciMentions("clippy") {
		p.commands[forLint] = "cargo clippy --all-targets" + packages
		if f.ciMentions("-D warnings") || f.ciMentions("-Dwarnings") {
			p.commands[forLint] += " -- -D warnings"
		}
	}
	return p
}

// cargoDefaults adds the usual CARGO_HOME.
func cargoDefaults(p places) { p["CARGO_HOME"] = p.expand("$HOME/.cargo") }

// locksForeignCrates reports whether the lock file has a package that is not the project's own.
func locksForeignCrates(f folder) bool {
	packages := tablesIn(f.readTOML("Cargo.lock").get("package"))
	return slices.ContainsFunc(packages, func(p map[string]any) bool { return p["source"] != nil })
}

// cargoStaysOffline reports whether the project's settings keep cargo off the network, or give it vendored sources.
func cargoStaysOffline(f folder) bool {
	for _, file := range []string{".cargo/config.toml", ".cargo/config"} {
		settings := f.readTOML(file)
		if offline, _ := settings.get("net", "offline").(bool); offline {
			return true
		}
		for key := range settings.all() {
			if key[0] == "source" && key[len(key)-1] == "directory" {
				return true
			}
		}
	}
	return false
}

// isCargoTestSetting reports whether a key of a Cargo.toml chooses tests, changes how they are built, or replaces a dependency.
func isCargoTestSetting(key toml.Key) bool {
	isTestProfile := len(key) > 1 && key[0] == "profile" && key[1] == "test"
	if isTestProfile || key[0] == "test" || key[0] == "patch" {
		return true
	}
	return slices.Contains([]string{"test", "doctest", "harness", "autotests", "default-members"}, key[len(key)-1])
}

func judgeCargoInstall(args []string) (isInstall, known bool) {
	return installsForeignTool(args), beginsWith(args, "cargo install")
}
