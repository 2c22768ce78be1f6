package toolchain

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

const packageJSON = "package.json"

var javascript = language{
	sources:         ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte",
	notation:        syntax.JavaScript,
	declaresTest:    regexp.MustCompile(`\b(?:it|test|describe|suite|expect|assert)\w*(?:\.\w+)*[(<` + "`" + `]|["'](?:node:)?assert\b`),
	manifests:       "package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb",
	installSettings: ".npmrc .yarnrc .yarnrc.yml pnpm-workspace.yaml bunfig.toml *.patch",
	tests:           "*.test.* *.spec.{js,jsx,mjs,cjs,ts,tsx}",
	testSupport:     "jest.config.* vitest.config.* *.snap",
	snapshots:       ".snap",
	roots:           packageJSON,
	toolSources:     "*.config.* *.setup.* .*rc.* tsconfig*.json",
	interpreters:    "node",
	leftovers:       "node_modules/ **/.yarn/install-state.gz **/.yarn/unplugged/",
	dependencies:    "node_modules/ .pnp.* **/.yarn/cache/ **/.yarn/install-state.gz **/.yarn/unplugged/ **/.husky/_/",
	variables:       "NODE_* NPM_CONFIG_* PNPM_* YARN_* BUN_* DENO_* COREPACK_* NVM_* VOLTA_HOME",
	commands: commands{
		programs: `node npm npx pnpm pnpx yarn bun bunx deno corepack tsc tsx ts-node eslint prettier biome oxlint vitest jest mocha vite
			playwright esbuild webpack rollup next turbo nx nvm`,
		launchers: `npx, pnpx, bunx, corepack, npm exec, npm x, pnpm exec, pnpm dlx, pnpm, yarn exec, yarn dlx, yarn run,
			yarn workspace *, yarn, bun x, bun run, cross-env, dotenv`,
		scripts: `npm run, npm run-script, pnpm run, yarn workspace * run, yarn workspaces foreach run, bun, deno task, deno run, node, tsx, ts-node,
			turbo ..., nx, nx run, nx run-many ..., nx affected ..., lerna run, npm-run-all ..., run-s ..., run-p ..., gulp ..., grunt ...`,
		publishing: `npm publish, npm unpublish, npm deprecate, npm dist-tag, pnpm publish, yarn publish, yarn npm publish, bun publish, deno publish,
			deno deploy, jsr publish, lerna publish, changeset publish, semantic-release, release-it, np, gh-pages, vsce publish,
			eas update, eas submit`,
		local:      "npm publish --dry-run, pnpm publish --dry-run, bun publish --dry-run, deno publish --dry-run, prisma migrate deploy",
		scriptless: "node --check -c --test -e --eval -p --print",
		valued:     "npm --prefix -w --workspace, pnpm --filter -F -C --dir, yarn --cwd, bun --cwd --filter, turbo --filter -F, nx -p --projects",
		profiles:   ".nvm/nvm.sh",
	},
	caches: []cache{
		{tools: "npm", projects: packageJSON, folders: "$npm_config_cache|$NPM_CONFIG_CACHE|$HOME/.npm $XDG_CACHE_HOME/node-gyp"},
		{tools: "corepack", projects: packageJSON, folders: "$COREPACK_HOME|$XDG_CACHE_HOME/node/corepack"},
		{tools: "pnpm pnpm-lock.yaml", projects: packageJSON, folders: `
			$pnpm_config_store_dir|$npm_config_store_dir|$PNPM_HOME/store|$XDG_DATA_HOME/pnpm/store
			$pnpm_config_cache_dir|$npm_config_cache_dir|$XDG_CACHE_HOME/pnpm $XDG_STATE_HOME/pnpm`},
		{tools: "yarn yarn.lock", projects: packageJSON, folders: `
			$YARN_CACHE_FOLDER|$XDG_CACHE_HOME/yarn $YARN_GLOBAL_FOLDER|$HOME/.yarn/berry $XDG_DATA_HOME/yarn/berry`},
		{tools: "bun", projects: packageJSON, folders: `
			$BUN_INSTALL_CACHE_DIR|$BUN_INSTALL/install/cache|$HOME/.bun/install/cache $XDG_CACHE_HOME/.bun $XDG_CACHE_HOME/bun`},
		{tools: "deno", projects: "deno.json*", folders: "$DENO_DIR|$XDG_CACHE_HOME/deno"},
	},
	settings: []settingsFile{
		{"**/{jest.config.*,jest.setup.*,vitest.{config,setup,workspace}.*,vite.config.*,setupTests.*}", wholeFile},
		{"**/{babel.config.*,.babelrc,.mocharc.*,mocha.opts,node.config.json,.npmrc,__mocks__/**}", wholeFile},
		{"**/package.json", packageSettings},
	},
	detect:        detectJavaScript,
	launchWords:   "npm npx pnpm yarn bun run exec",
	needs:         "npm,npx,pnpm,yarn,bun:package.json",
	lacksEntry:    lacksScript,
	helpsTests:    `\bfrom ["'](?:vitest|@jest/globals)["']|\bexpect\.extend\(`,
	overridesTest: `^(?:(?:vi|jest)\.(?:mock|doMock|spyOn|stub)|expect\.extend)`,
	scriptFiles:   packageJSON,
	executables:   "*.{js,mjs,cjs,ts}",
	layoutFree:    ".js .jsx .mjs .cjs .ts .tsx",
	runtime:       "node",
	searchPaths:   "NODE_PATH",
	testCalls:     []string{testSubcommand("deno|bun"), testProgram("vitest|jest|mocha"), `node .*--test\b`, testGoal("npm|pnpm|yarn")},
	followScripts: walk.followPackage,
	defaultPlaces: npmDefaults,
	isolation:     isolation{env: monorepoEnv},
	installs: installs{
		plain: `corepack enable, corepack prepare, corepack install, playwright install, playwright install-deps, cypress install,
			only-allow, is-ci, husky, node .husky/install.mjs, simple-git-hooks`,
		inexact:       "patch-package, prisma generate",
		inputs:        map[string][]string{"prisma generate": {"**/*.prisma", "**/prisma.config.*", "**/prisma/sql/**"}},
		launchers:     "npx --no-install, npx --yes, npx -y, npx, pnpm exec, bunx",
		judge:         judgeNodeInstall,
		examine:       (*examiner).examineNode,
		builtPackages: copiedPackages,
	},
	generated: generated{
		installed: "node_modules bower_components .pnpm-store .npm _cacache",
		built:     ".next .nuxt .output .svelte-kit .turbo .parcel-cache .angular .nyc_output playwright-report",
		beside:    []folderBeside{{"dist", packageJSON, Built}, {"test-results", packageJSON, Built}},
		marks:     map[string]Origin{"lcov.info": Built, "coverage-final.json": Built},
		files:     "*.tsbuildinfo lcov.info",
		copies:    "*.{js,cjs,mjs}",
	},
}

// A nodeManager is a package manager. None of its commands changes or makes a lock file.
type nodeManager struct {
	name, locks string
	// locked and unlocked are the commands that install with and without a lock file.
	locked, unlocked string
	// exec runs a dependency's program, and downloads none.
	exec string
}

// nodeManagers has the one that wins first, where a folder has several lock files. The last is the usual one.
var nodeManagers = []nodeManager{
	{"pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm install --no-lockfile", "pnpm exec"},
	{"yarn", "yarn.lock", "yarn install --frozen-lockfile", "yarn install --no-lockfile", "yarn run"},
	{"bun", "bun.lock{,b}", "bun install --frozen-lockfile", "bun install --no-save", "bun run"},
	{"npm", "{package-lock,npm-shrinkwrap}.json", "npm ci", "npm install --no-package-lock", "npx --no-install"},
}

// managerOf returns the manager whose lock file is here, and of several or none the one that the package names.
func managerOf(f folder, pkg nodePackage) (m nodeManager, locked bool) {
	candidates := slices.DeleteFunc(slices.Clone(nodeManagers), func(m nodeManager) bool { return !f.has(m.locks) })
	locked = len(candidates) > 0
	if locked {
		m = candidates[0]
	} else {
		candidates = nodeManagers
		m = candidates[len(candidates)-1]
	}
	named, _, _ := strings.Cut(pkg.PackageManager, "@")
	if named == "" && f.has("pnpm-workspace.yaml") {
		named = "pnpm"
	}
	if i := slices.IndexFunc(candidates, func(m nodeManager) bool { return m.name == named }); i >= 0 {
		m = candidates[i]
	}
	if m.name == "yarn" && (f.has(".yarnrc.yml") || strings.Contains(f.read("yarn.lock"), "__metadata:")) {
		// Yarn has other options from version 2 on.
		m.locked = "yarn install --immutable"
		m.unlocked = "yarn install --no-immutable"
	}
	return m, locked
}

func detectJavaScript(f folder) part {
	if !f.has(packageJSON) {
		if f.dir == "." && usesNodeTest(f) && decidesOwnTests(f) {
			return part{commands: map[purpose]string{forTests: "node --test"}}
		}
		return part{}
	}
	pkg, errParse := parsePackage(f.read(packageJSON))
	manager, locked := managerOf(f, pkg)
	p := part{
		commands:  map[purpose]string{},
		reach:     pkg.reach,
		installed: true,
		workspace: pkg.Workspaces != nil || strings.Contains(f.read("pnpm-workspace.yaml"), "packages:"),
	}
	wanted := len(pkg.Dependencies) + len(pkg.DevDependencies) + len(pkg.OptionalDependencies) + len(pkg.PeerDependencies)
	switch {
	case locked:
		p.setup = []Step{{Command: manager.locked, Locked: true}}
	case wanted > 0 || p.workspace || errParse != nil: // The manager then says what is wrong with the file.
		p.setup = []Step{{Command: manager.unlocked}}
	}
	p.addNodeTools(f, pkg, manager.exec)
	p.addScripts(pkg, manager.name+" run ")
	p.hasSeparateTests = p.commands[forTests] != ""
	if p.commands[forTests] == "" && !p.workspace && decidesOwnTests(f) {
		p.addRunner(f, pkg, manager.exec)
	}
	if _, broken := errors.AsType[*json.SyntaxError](errParse); broken { // It must not pass for a project without tests.
		p.commands[forTests] = manager.name + " run test"
	}
	return p
}

// decidesOwnTests reports whether neither a Makefile nor the packages below a folder may have a say in how it is tested.
func decidesOwnTests(f folder) bool {
	hasPackage := func(sub folder) bool { return sub.has(packageJSON, "*/"+packageJSON) }
	return !hasTestTarget(f) && !slices.ContainsFunc(f.projectFolders(), hasPackage)
}

// addRunner is for a package without a test script. It goes by the runner that the package has, and has tests for.
func (p *part) addRunner(f folder, pkg nodePackage, exec string) {
	hasTests := f.hasBelow("*.{test,spec}.*") || f.has("__tests__")
	switch {
	case pkg.dependsOn("vitest") && hasTests:
		p.commands[forTests] = exec + " vitest run"
	case pkg.dependsOn("jest") && hasTests:
		p.commands[forTests] = exec + " jest"
	case pkg.dependsOn("mocha") && (f.has(".mocharc.*", "test/*.{js,cjs,mjs}") || pkg.Mocha != nil):
		p.commands[forTests] = exec + " mocha"
	case usesNodeTest(f):
		p.commands[forTests] = "node --test"
	}
}

// usesNodeTest reports whether a test near the top of a folder imports Node's own runner.
func usesNodeTest(f folder) bool {
	const extensions = ".{js,cjs,mjs}"
	files := slices.Concat(f.find("{test,*.test}"+extensions), f.find("test/*"+extensions), f.find("{src,lib,tests}/*.test"+extensions))
	return slices.ContainsFunc(files, func(file string) bool { return strings.Contains(f.read(file), "node:test") })
}

// addNodeTools goes by the tools that a package both depends on and has settings for.
func (p *part) addNodeTools(f folder, pkg nodePackage, exec string) {
	switch {
	case pkg.dependsOn("@biomejs/biome") && f.has("biome.json{,c}"):
		p.commands[forLint] = exec + " biome lint ."
		p.formatters = []Formatter{{Command: exec + " biome format --write --no-errors-on-unmatched " + filesMark}}
	case pkg.dependsOn("eslint") && (f.has("eslint.config.*", ".eslintrc*") || pkg.ESLintConfig != nil):
		p.commands[forLint] = exec + " eslint ."
	}
	if pkg.dependsOn("prettier") {
		p.formatters = []Formatter{{Command: exec + " prettier --write --ignore-unknown " + filesMark}}
		if f.ciMentions("prettier --check") {
			p.commands[forFormat] = exec + " prettier --check ."
		}
	}
	buildChecksTypes := slices.ContainsFunc(pkg.reach("build"), func(script string) bool { return strings.Contains(script, "tsc") })
	usesTypeScript := pkg.dependsOn("typescript") && f.has("tsconfig.json")
	if usesTypeScript && !buildChecksTypes && f.hasBelow("*.ts", "*.tsx") {
		p.commands[forTypes] = exec + " tsc --noEmit"
	}
}

// addScripts puts a package's own scripts in the place of what its tools suggest.
func (p *part) addScripts(pkg nodePackage, run string) {
	for purpose, script := range checksAmong(pkg.reach) {
		p.commands[purpose] = run + script
	}
	if pkg.Scripts["test"] != "" {
		p.commands[forTests] = run + "test"
	}
	for _, script := range []string{"prettier", "fmt", "format", "format:fix", "format:write"} { // The last one wins.
		switch runs := pkg.reach(script); {
		case isFormatScript(runs):
			p.formatters = []Formatter{{Command: run + script}}
		case slices.ContainsFunc(runs, onlyChecksFormat.MatchString):
			p.commands[forFormat] = run + script
		}
	}
	// Svelte and Astro projects call their type check so. Elsewhere that name may stand for everything, tests too.
	if onlyChecks.MatchString(pkg.Scripts["check"]) && !strings.HasPrefix(p.commands[forTypes], run) {
		p.commands[forTypes] = run + "check"
	}
}

var onlyChecks = regexp.MustCompile(`^(?:[\w-]+ sync && )?(?:svelte-check|astro check|vue-tsc|tsc)\b[^&;|]*$`)

// npmDefaults adds the places that the user's .npmrc has set.
func npmDefaults(p places) {
	npmrc := readAssignments(p.expand("$HOME/.npmrc"))
	p["NPM_CONFIG_CACHE"] = npmrc["cache"]
	p["npm_config_store_dir"] = npmrc["store-dir"]
	p["npm_config_cache_dir"] = npmrc["cache-dir"]
}

// monorepoEnv keeps Turborepo and Nx from taking another tree's result, through a cache or a daemon.
func monorepoEnv(w Worktree, _ func(name string) string) []string {
	env := []string{
		// In its strict mode, Turborepo would keep all of these variables from the tests.
		"TURBO_FORCE=true", "TURBO_ENV_MODE=loose", "TURBO_DAEMON=false",
		"TURBO_REMOTE_CACHE_READ_ONLY=true", // A runner that goes on past old failures looks as if it had passed.
		"NX_SKIP_NX_CACHE=true", "NX_SKIP_REMOTE_CACHE=true", "NX_DAEMON=false",
	}
	if w.Temp != "" {
		env = append(env,
			"TURBO_CACHE_DIR="+filepath.Join(w.Temp, "turbo"),
			"NX_CACHE_DIRECTORY="+filepath.Join(w.Temp, "nx", "cache"),
			"NX_WORKSPACE_DATA_DIRECTORY="+filepath.Join(w.Temp, "nx", "data"))
	}
	return env
}
