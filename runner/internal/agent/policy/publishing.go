package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

// deploying lists the prefixes of calls that push or deploy, whatever the project's language. Those of git are in git.go.
const deploying = `docker push, docker image push, docker compose push, docker manifest push, docker stack deploy, docker --push, docker-compose push,
	podman push, buildah push, helm push, helm install, helm upgrade, kubectl apply, kubectl create, kubectl replace, kubectl rollout,
	terraform apply, terraform destroy, tofu apply, tofu destroy, pulumi up, gh pr create, gh pr merge, gh release create, gh release upload,
	gh repo sync, vercel, surge, railway up, gcloud run deploy, gcloud app deploy, gcloud functions deploy, aws cloudformation deploy,
	wrangler pages deploy, supabase functions deploy, git-lfs push, hg push, jj git push, svn commit, supabase db push,
	fly deploy, flyctl deploy, netlify deploy, netlify-cli deploy, wrangler deploy, firebase deploy, serverless deploy, cdk deploy`

// notDeploying lists the exceptions to deploying, which stay on this machine.
const notDeploying = "vercel dev, vercel build, supabase db push --local"

// checkPublishing denies a call that publishes, or that runs a script or a target which is named so.
func (v *verdict) checkPublishing(args []string) {
	if matchesAnyCall(args, toolchain.LocalOnlyCalls(), notDeploying) {
		return
	}
	if matchesAnyCall(args, toolchain.Publishing(), deploying) {
		v.deny(Denial{What: display(args), Reason: Publishes})
	}
	if strings.HasSuffix(args[0], ".sh") {
		v.checkScriptFile(args, args)
	} else if isPath(args[0]) {
		v.checkName(args, args[0])
	}
	for _, name := range scriptsOf(args) {
		v.checkName(args, name)
	}
	for _, verb := range publishingVerbs(args) {
		v.denyByName(args, verb)
	}
}

// scriptsOf returns the words of a call that may name the scripts or the targets which it runs.
func scriptsOf(args []string) []string {
	program := programName(args[0])
	options, _ := cutOptions(args[1:], toolchain.ValuedOptions(program))
	if hasAny(options, toolchain.ScriptlessOptions(program)) {
		return nil
	}
	var names []string
	for _, start := range toolchain.ScriptRunners() {
		start, several := strings.CutSuffix(start, " ...")
		rest, _ := argsAfter(args, start)
		if several {
			names = append(names, operands(rest)...)
			continue
		}
		for _, i := range firstOperandIndexes(rest) {
			names = append(names, rest[i])
		}
	}
	return names
}

// matchesAnyCall reports whether a call begins as one of the toolchains' does, or as one of a list with commas.
func matchesAnyCall(args, ofToolchains []string, list string) bool {
	return slices.ContainsFunc(slices.Concat(ofToolchains, strings.Split(list, ",")), func(start string) bool {
		_, found := argsAfter(args, strings.TrimSpace(start))
		return found
	})
}

// localVerbs are the commands of a tool after which "deploy" is a folder or a kind of thing.
const localVerbs = "test lint check build fmt format validate template kustomize get describe logs"

// publishingVerbs returns those of a tool's first two operands that say "deploy" or "publish", as nearly every tool that does so has it.
func publishingVerbs(args []string) []string {
	if isOrdinary(programName(args[0])) {
		return nil
	}
	verbs := "deploy publish"
	isPackage := strings.HasPrefix(args[0], "@") || strings.Contains(args[0], "/.bin/")
	if isPath(args[0]) && !isPackage { // The project's own program may publish a post or a message.
		verbs = "deploy"
	}
	var candidates []string
	words := args[1:]
	for _, first := range firstOperandIndexes(words) {
		candidates = append(candidates, words[first])
		if among(words[first], localVerbs) {
			break
		}
		rest := words[first+1:]
		for _, second := range firstOperandIndexes(rest) {
			candidates = append(candidates, rest[second])
		}
	}
	return slices.DeleteFunc(candidates, func(word string) bool { return !hasAny(strings.Split(word, ":"), verbs) })
}

// checkLaunched judges the program that a call such as npx would run. Any program is allowed there, unless it publishes.
func (j *judge) checkLaunched(args []string) {
	for _, start := range toolchain.Launchers() {
		rest, _ := argsAfter(args, start)
		for _, i := range firstOperandIndexes(rest) {
			if among(rest[i], "add install i remove") { // These are a package manager's own, and packages' names follow.
				break
			}
			j.verdict.checkName(args, rest[i])
			j.verdict.leniently(func() { j.scope.inSubshell(func() { j.launch(rest[i:]) }) })
		}
	}
}

func (j *judge) launch(args []string) {
	if isScript := strings.Contains(args[0], " "); isScript { // "npm exec -c" takes a script.
		j.script(args[0])
	} else {
		j.call(args)
	}
}

// checkScriptFile checks the name of a shell script, which is the first of some words, and that of the target which may follow.
func (v *verdict) checkScriptFile(args, words []string) {
	v.checkName(args, words[0])
	if targets := operands(words[1:]); len(targets) > 0 && !isPath(targets[0]) {
		v.checkName(args, targets[0])
	}
}

var (
	scriptName = regexp.MustCompile(`^[\w@./:\\-]+$`)
	testFile   = regexp.MustCompile(`[._](?:test|spec)\.\w+$`)
	nameWord   = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
)

// checkName denies a call if one of its words names a script or a target that may publish.
func (v *verdict) checkName(args []string, name string) {
	if suggestsPublishing(name) {
		v.denyByName(args, name)
	}
}

// denyByName denies a call over one of its words. That is a guess, so it yields to a command of the task's
// or an entry of the settings that spells the word out, for this call or for one that leads to it.
func (v *verdict) denyByName(args []string, word string) {
	for _, start := range slices.Concat(v.tests, v.allowed) {
		leadsHere := slices.ContainsFunc(v.calls, func(call []string) bool { return hasCallPrefix(call, start) })
		namesProgram := word == args[0] && hasCallPrefix(args, start) && suggestsPublishing(start[0])
		if namesProgram || leadsHere && slices.Contains(start, word) {
			return
		}
	}
	v.deny(Denial{What: display(args), Reason: NamedSo, Allow: shell.Join(args[:slices.Index(args, word)+1])})
}

// suggestsPublishing reports whether the name of a script or a target speaks against running it.
// "deploy:test", "db:push" and "deploy/prod.sh" do, and "test:deploy", "deploy.test.js" and "assembleRelease" do not.
func suggestsPublishing(name string) bool {
	folder, base := path.Split(name)
	isTestFile := testFile.MatchString(base) && path.Ext(base) != ".sh"
	if !scriptName.MatchString(name) || isTestFile || hasAny(splitName(folder), "test tests") {
		return false
	}
	words := splitName(base)
	doesBoth := slices.Contains(words, "and")
	for _, word := range words {
		switch {
		case among(word, "test tests spec lint check") && !doesBoth:
			return false
		case among(word, "publish unpublish deploy redeploy push"):
			return true
		case word == "release" && (doesBoth || !hasAny(words, "build assemble bundle compile notes changelog")):
			return true
		}
	}
	return among(path.Base(folder), "deploy publish")
}

// splitName returns the words of a name in lower case, whether marks or capitals part them.
func splitName(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWord.FindAllString(name, -1), " ")))
}
