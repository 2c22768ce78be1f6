package purpose

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// What a command may do that no test does, as the end of a sentence about it.
const (
	publishes = "pushes, publishes or deploys"
	resets    = "resets a database"
)

// How the calls of well-known tools begin that do so.
const (
	publishing = `git push, hg push, gh pr create, gh pr merge, gh release create, gh release upload, docker push, docker compose push, podman push,
		cargo publish, uv publish, poetry publish, twine upload, gem push, dotnet nuget push, goreleaser release, semantic-release, changeset publish,
		helm install, helm upgrade, kubectl apply, kubectl delete, terraform apply, terraform destroy, tofu apply, tofu destroy, pulumi up, pulumi destroy,
		vercel deploy, netlify deploy, fly deploy, flyctl deploy, wrangler deploy, wrangler publish, firebase deploy, serverless deploy, sls deploy,
		sam deploy, cdk deploy, cdk destroy, gcloud run deploy, gcloud app deploy, railway up, aws s3 sync`
	resetting = `dropdb, prisma migrate reset, prisma db push, supabase db reset, supabase db push, manage.py flush, manage.py reset_db,
		artisan migrate:fresh, artisan migrate:refresh, artisan migrate:reset, dotnet ef database drop, sqlx database reset, sqlx database drop,
		diesel database reset, flyway clean, sequelize db:drop, sequelize-cli db:drop, typeorm schema:drop, redis-cli flushall, redis-cli flushdb`
)

const databaseClients = "psql mysql mariadb sqlite3 sqlcmd mongosh mongo"

var destroysData = regexp.MustCompile(`(?i)\b(?:drop (?:database|schema|table)|truncate |dropDatabase)`)

// clues are parts of words, of which every harmful command has one. Most commands have none, and need not be parsed.
var clues = strings.Fields("push publish deploy release upload apply destroy delete helm pulumi railway gh reset drop wipe flush fresh truncate purge flyway recreate vercel s3")

// Harm says what some call of a command does that cannot be taken back, or returns "".
func Harm(command string) string {
	lower := strings.ToLower(command)
	if !slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(lower, clue) }) {
		return ""
	}
	file, err := parse(command)
	if err != nil {
		return "" // No shell will run it either.
	}
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			continue
		}
		if harm := harmOfCall(unwrap(argumentsOf(call))); harm != "" {
			return harm
		}
	}
	return ""
}

func harmOfCall(args []string) string {
	switch {
	case len(args) == 0, slices.ContainsFunc(args, onlyPretends):
		return ""
	case beginsAsAny(args, publishing), nameOf(args[0]) == "vercel" && slices.Contains(args, "--prod"):
		return publishes
	case beginsAsAny(args, resetting), among(nameOf(args[0]), databaseClients) && slices.ContainsFunc(args, destroysData.MatchString):
		return resets
	}
	if len(args) > 2 && among(nameOf(args[0]), "sh bash zsh") {
		if among(args[1], "-c -lc -ec") {
			return Harm(args[2])
		}
		if args[1] == "-n" { // The shell only checks the script's syntax.
			return ""
		}
	}
	if script := scriptOf(args); script != "" {
		return cmp.Or(harmOfScript(script), harmOfSubcommand(script, operands(args[slices.Index(args, script):])))
	}
	for _, target := range targetsOf(args) {
		if harm := harmOfName(target); harm != "" {
			return harm
		}
	}
	return ""
}

func onlyPretends(arg string) bool {
	return among(arg, "--help --check --dryrun --dry-run --dry-run=client --dry-run=server")
}

// harmOfScript takes "tests/push.sh" and "deploy_test.sh" for tests of what they name.
func harmOfScript(file string) string {
	harm := harmOfName(stem(file))
	if isTestFile(file) && harm == publishes {
		return ""
	}
	if isInTestFolder(file) && (harm == publishes || isTestFile(file)) {
		return ""
	}
	return harm
}

// harmOfSubcommand finds harm in "db.sh reset" and "manage.sh deploy". Any other program, and a test, may take such words as mere data.
func harmOfSubcommand(script string, operands []string) string {
	isChore := anyAmong(wordsIn(stem(script)), "db database manage run dev do tasks ops ci ctl") && among(path.Ext(script), ".sh .bash")
	if !isChore || len(operands) == 0 || ofScript(script) == Tests {
		return ""
	}
	return harmOfName(stem(script) + " " + operands[0])
}

// harmOfName finds harm in "deploy:test" and "test:db:reset", and none in "test:deploy" and "assembleRelease".
func harmOfName(name string) string {
	words := wordsIn(name)
	if anyAmong(words, "db database ecto schema") && anyAmong(words, "reset drop wipe flush truncate purge recreate") {
		return resets
	}
	if len(words) == 2 && words[0] == "reset" && words[1] == "test" && !strings.Contains(name, "_") { // With an underscore, it is the test of a reset.
		return resets
	}
	doesBoth := slices.Contains(words, "and")
	for _, word := range words {
		switch {
		case among(word, testWords) && !doesBoth, among(word, "lint check verify validate pre") && !doesBoth:
			return ""
		case among(word, "deploy redeploy publish unpublish push"):
			return publishes
		case word == "release" && (doesBoth || !anyAmong(words, "build assemble bundle compile notes changelog check")):
			return publishes
		}
	}
	return ""
}
