package toolchain

import (
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const packageJSON = "package.json"

var javascript = language{
	sources:         ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte",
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
		launchers: "npx, pnpx, bunx, corepack, npm exec, npm x, pnpm exec, pnpm dlx, pnpm, yarn exec, yarn dlx, yarn run, yarn workspace *, yarn, bun x, bun run, cross-env, dotenv",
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
		{tools: "yarn yarn.lock", projects: packageJSON, folders: "$YARN_CACHE_FOLDER|$XDG_CACHE_HOME/yarn $YARN_GLOBAL_FOLDER|$HOME/.yarn/berry $XDG_DATA_HOME/yarn/berry"},
		{tools: "bun", projects: packageJSON, folders: "$BUN_INSTALL_CACHE_DIR|$BUN_INSTALL/install/cache|$HOME/.bun/install/cache $XDG_CACHE_HOME/.bun $XDG_CACHE_HOME/bun"},
		{tools: "deno", projects: "deno.json*", folders: "$DENO_DIR|$XDG_CACHE_HOME/deno"},
	},
	settings: []settingsFile{
		{"**/{jest.config.*,jest.setup.*,vitest.{config,setup,workspace}.*,vite.config.*,setupTests.*,babel.config.*,.babelrc,.mocharc.*,mocha.opts,node.config.json,.npmrc,__mocks__/**}", wholeFile},
		{"**/package.json", packageSettings},
	},
	detect:        detectJavaScript,
	launchWords:   "npm npx pnpm yarn bun run exec",
	needs:         "npm,npx,pnpm,yarn,bun:package.json",
	lacksEntry:    lacksScript,
	helpsTests:    `\bfrom ["'](?:vitest|@jest/globals)["']|\bexpect\.extend\(`,
	overridesTest: `^(?:(?:vi|jest)\.(?:mock|doMock|spyOn|stub)|expect\.extend)`,
}

// A nodePackage is a package.json.
type nodePackage struct {
	Scripts, Dependencies, DevDependencies map[string]string
	OptionalDependencies, PeerDependencies map[string]string
	PackageManager                         string
	Workspaces, ESLintConfig               json.RawMessage
	Jest, Mocha, Config                    json.RawMessage
}

// isStub matches the test script that npm or a starter writes, which only says that there are no tests.
var isStub = regexp.MustCompile(`no test specified|^echo (?:"[^"]*"|'[^']*'|[^&|;]*) *(?:&&|;) *exit 1$`)

// parsePackage leaves out a test script that is a stub.
func parsePackage(src string) (nodePackage, error) {
	var p nodePackage
	err := json.Unmarshal([]byte(strings.TrimPrefix(src, "\ufeff")), &p)
	if isStub.MatchString(p.Scripts["test"]) {
		delete(p.Scripts, "test")
	}
	return p, err
}

func (p nodePackage) dependsOn(name string) bool {
	return p.Dependencies[name]+p.DevDependencies[name] != ""
}

// reach returns all that a script runs, or nothing if there is no such script.
func (p nodePackage) reach(script string) []string {
	if p.Scripts[script] == "" {
		return nil
	}
	return reachedBy([]string{script}, p.Scripts, withPreAndPost)
}

// A nodeManager is a package manager. None of its commands changes or makes a lock file.
type nodeManager struct {
	name, locks      string
	locked, unlocked string // the commands that install with and without a lock file
	exec             string // runs a dependency's program, and downloads none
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
		m.locked = "yarn install --immutable"
		m.unlocked = "yarn install --no-immutable" // From version 2 on.
	}
	return m, locked
}

func detectJavaScript(f folder) part {
	if !f.has(packageJSON) {
		if f.dir == "." && usesNodeTest(f) && standsAlone(f) {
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
	p.standsApart = p.commands[forTests] != ""
	if p.commands[forTests] == "" && !p.workspace && standsAlone(f) {
		p.addRunner(f, pkg, manager.exec)
	}
	if _, broken := errors.AsType[*json.SyntaxError](errParse); broken { // It must not pass for a project without tests.
		p.commands[forTests] = manager.name + " run test"
	}
	return p
}

// standsAlone reports whether neither a Makefile nor the packages below a folder may have a say in how it is tested.
func standsAlone(f folder) bool {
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
	if pkg.dependsOn("typescript") && f.has("tsconfig.json") && !buildChecksTypes && f.hasBelow("*.ts", "*.tsx") {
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

// lacksScript can tell only of "npm test" and "npm run NAME", and their like.
func lacksScript(f folder, args []string) string {
	script := ""
	switch {
	case len(args) > 1 && args[1] == "test" && args[0] != "bun":
		script = "test"
	case len(args) > 2 && args[1] == "run" && !strings.HasPrefix(args[2], "-"):
		script = args[2]
	}
	pkg, err := parsePackage(f.read(packageJSON))
	if script == "" || err != nil || pkg.Workspaces != nil || pkg.Scripts[script] != "" {
		return ""
	}
	return "the script " + script
}

// npmDefaults adds the places that the user's .npmrc has set.
func npmDefaults(p places) {
	npmrc := readAssignments(p.expand("$HOME/.npmrc"))
	p["NPM_CONFIG_CACHE"] = npmrc["cache"]
	p["npm_config_store_dir"] = npmrc["store-dir"]
	p["npm_config_cache_dir"] = npmrc["cache-dir"]
}

var replacedRunner = regexp.MustCompile(`^(?:file|link|npm|git\S*):`)

// packageSettings reads a package.json for the scripts that the commands run, and for the settings and the source of its test runner.
func packageSettings(commands []string, src []byte) []string {
	manifest, err := parsePackage(string(src))
	if err != nil {
		return wholeFile(commands, src)
	}
	lines := reachedBy(append([]string{"test"}, commands...), manifest.Scripts, withPreAndPost)
	for _, settings := range []json.RawMessage{manifest.Jest, manifest.Mocha, manifest.Config} {
		var value any // Decoding and encoding it again evens out its layout.
		if json.Unmarshal(settings, &value) == nil && value != nil {
			text, _ := json.Marshal(value)
			lines = append(lines, string(text))
		}
	}
	for _, runner := range []string{"jest", "mocha", "vitest"} {
		if source := manifest.Dependencies[runner] + manifest.DevDependencies[runner]; replacedRunner.MatchString(source) {
			lines = append(lines, runner+" from "+source)
		}
	}
	return lines
}

// withPreAndPost returns the scripts that npm runs when it is asked for one.
func withPreAndPost(script string) []string { return []string{script, "pre" + script, "post" + script} }

var localPackage = regexp.MustCompile(`"([^"]+)"\s*:\s*"file:([^"]+)"`)

// CopiedPackages returns the folders of the project's own packages that were installed as copies, and not as links.
// Installed has what set-up made, from root.
func CopiedPackages(root string, installed []string) []string {
	var folders []string
	for _, name := range installed {
		dir := path.Dir(path.Clean(name))
		manifest, _ := os.ReadFile(filepath.Join(root, dir, packageJSON))
		for _, m := range localPackage.FindAllStringSubmatch(string(manifest), -1) {
			source := path.Join(dir, m[2])
			original, _ := os.Stat(filepath.Join(root, source))
			copied, _ := os.Stat(filepath.Join(root, dir, "node_modules", m[1]))
			if !os.SameFile(original, copied) {
				folders = append(folders, source)
			}
		}
	}
	return folders
}
