package toolchain

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

const (
	// dependencyScripts are those that an install runs of any package, and projectScripts those that it runs of the project's own.
	dependencyScripts = "preinstall install postinstall"
	projectScripts    = dependencyScripts + " prepublish preprepare prepare postprepare pnpm:devPreinstall dependencies"

	// selfContained has the packages whose install scripts only fetch or build their own programs, install git hooks, or print.
	selfContained = `esbuild @swc/core sharp core-js core-js-pure es5-ext protobufjs fsevents @parcel/watcher unrs-resolver @tailwindcss/oxide
		@biomejs/biome nx workerd bun deno electron cypress puppeteer playwright playwright-* @playwright/* chromedriver geckodriver edgedriver
		@sentry/cli @sentry-internal/* @prisma/engines @scarf/scarf @nestjs/core @firebase/util @fortawesome/* @apollo/protobufjs aws-sdk nodemon
		husky lefthook simple-git-hooks yorkie vue-demi ejs styled-components ssh2 cpu-features node-sass node-pty re2 dtrace-provider
		mongodb-memory-server ffmpeg-static *-bin contentful @vercel/speed-insights @clerk/shared @datadog/* dd-trace`
)

var (
	// buildsAddon matches a script that only builds or fetches its package's native code.
	buildsAddon = regexp.MustCompile(`\b(?:node-gyp|node-pre-gyp|prebuild-install|napi-postinstall|cmake-js|opencollective)\b`)
	// linksPackages matches a manifest by which an install takes in more of the project's packages.
	linksPackages = regexp.MustCompile(`"workspaces"|"(?:file|link|portal|workspace):`)
	// copiesPackages matches the settings by which the packages of a workspace are installed as copies.
	copiesPackages = regexp.MustCompile(`"injected"\s*:\s*true|(?i:inject-?workspace-?packages|install-links)\s*[:=]\s*true`)
	skipsScripts   = regexp.MustCompile(`(?m)^ignore-scripts\s*=\s*true`)
)

// examineNode looks for scripts that an install in a folder has run, and that may have read the project's sources.
func (e *examiner) examineNode(dir string, args []string) {
	if !isNodeInstall(args) {
		return
	}
	here := e.root.sub(dir)
	manifests := e.installedManifests(here, args)
	if copiesPackages.MatchString(e.root.read(manifests...) + here.read(".npmrc", "pnpm-workspace.yaml")) {
		e.Script = cmp.Or(e.Script, "the copying of the workspace's packages")
	}
	if slices.Contains(args, "--ignore-scripts") || skipsScripts.MatchString(here.read(".npmrc")) {
		return
	}
	for _, file := range manifests {
		pkg, _ := parsePackage(e.root.read(file)) // An install runs no script of a faulty manifest.
		for name := range strings.FieldsSeq(projectScripts) {
			if !e.isHarmless(pkg, name, 0) {
				e.Script = cmp.Or(e.Script, "the "+name+" script of "+file)
			}
		}
	}
	for _, name := range e.made {
		e.examineDependencies(filepath.Join(e.dir, name))
	}
}

// installedManifests returns the manifests of the project's packages that an install may have taken in.
func (e *examiner) installedManifests(here folder, args []string) []string {
	isElsewhere := slices.ContainsFunc(args, func(arg string) bool {
		option, _, _ := strings.Cut(arg, "=")
		return slices.Contains(strings.Fields(nodeFolderOptions), option)
	})
	linksOthers := linksPackages.MatchString(here.read(packageJSON) + e.root.read(packageJSON))
	isWorkspace := linksOthers || here.has("pnpm-workspace.yaml") || e.root.has("pnpm-workspace.yaml")
	if !isElsewhere && !isWorkspace && here.has(packageJSON) {
		return []string{path.Join(here.dir, packageJSON)}
	}
	return slices.DeleteFunc(slices.Clone(e.paths), func(file string) bool { return path.Base(file) != packageJSON || IsFixture(file) })
}

// maxScriptDepth ends the search in scripts that call each other.
const maxScriptDepth = 5

// isHarmless reports whether a package's script, if it has one of that name, is known to read no source.
func (e *examiner) isHarmless(pkg nodePackage, name string, depth int) bool {
	c, err := shell.Parse(pkg.Scripts[name])
	if err != nil || depth > maxScriptDepth {
		return false
	}
	for _, call := range c.Calls {
		args := innerCall(call)
		e.noteReader(args)
		if len(args) == 3 && beginsWith(args, "npm run, pnpm run, yarn run, bun run") && pkg.Scripts[args[2]] != "" {
			if slices.ContainsFunc(withPreAndPost(args[2]), func(next string) bool { return !e.isHarmless(pkg, next, depth+1) }) {
				return false
			}
			continue
		}
		if !isPlainInstall(args) || !isInstallCall(args) {
			return false
		}
	}
	return true
}

// examineDependencies reads the manifest of each package that is installed below a folder, in any manager's layout.
func (e *examiner) examineDependencies(dir string) {
	name := filepath.Base(dir)
	isScope := strings.HasPrefix(name, "@") && filepath.Base(filepath.Dir(dir)) == "node_modules"
	isStore := slices.Contains([]string{"node_modules", ".pnpm", ".bun", ".store", ".yarn", "unplugged"}, name)
	if !isScope && !isStore {
		e.examineDependency(dir)
		dir = filepath.Join(dir, "node_modules")
	}
	entries, _ := os.ReadDir(dir) // Most packages have no such folder.
	for _, entry := range entries {
		if entry.IsDir() {
			e.examineDependencies(filepath.Join(dir, entry.Name()))
		}
	}
}

func (e *examiner) examineDependency(dir string) {
	manifest, _ := os.ReadFile(filepath.Join(dir, packageJSON))
	if !strings.Contains(string(manifest), `install"`) {
		return
	}
	name := filepath.Base(dir)
	if scope := filepath.Base(filepath.Dir(dir)); strings.HasPrefix(scope, "@") {
		name = scope + "/" + name
	}
	if name == "prisma" || name == "@prisma/client" {
		e.noteReader([]string{"prisma", "generate"})
		return
	}
	isKnown := slices.ContainsFunc(strings.Fields(selfContained), func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
	pkg, _ := parsePackage(string(manifest)) // A field of another type does not keep the scripts from being read.
	for script := range strings.FieldsSeq(dependencyScripts) {
		if !isKnown && !buildsAddon.MatchString(pkg.Scripts[script]) && !e.isHarmless(pkg, script, 0) {
			e.Script = cmp.Or(e.Script, "the "+script+" script of the dependency "+name)
		}
	}
}

const nodeInstalls = "npm ci, npm install, npm i, npm clean-install, pnpm install, pnpm i, yarn install, bun install"

const nodeFolderOptions = "--prefix -C --dir --cwd"

func isNodeInstall(args []string) bool {
	isBareYarn := args[0] == "yarn" && !slices.ContainsFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	return isBareYarn || beginsWith(args, nodeInstalls)
}

func judgeNodeInstall(args []string) (isInstall, known bool) {
	if !isNodeInstall(args) {
		return false, false
	}
	return !slices.Contains(args, "--install-links") && !namesOwnPackage(args, nodeFolderOptions), true
}

var localPackage = regexp.MustCompile(`"([^"]+)"\s*:\s*"file:([^"]+)"`)

// copiedPackages returns the folders of the project's own packages that were installed as copies, and not as links.
// Installed has what set-up made, from root.
func copiedPackages(root string, installed []string) []string {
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
