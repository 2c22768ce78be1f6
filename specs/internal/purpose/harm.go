package purpose

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A harm is something that a command may do and no test does. Its text ends a sentence about the command.
type harm string

const (
	harmless  harm = ""
	publishes harm = "pushes, publishes or deploys"
	resets    harm = "resets a database"
)

// These are the calls of well-known tools that do harm.
var (
	publishing = callPrefixes(`git push, hg push, gh pr create, gh pr merge, gh release create, gh release upload,
		docker push, docker compose push, podman push,
		cargo publish, uv publish, poetry publish, twine upload, gem push, dotnet nuget push, goreleaser release,
		semantic-release, changeset publish,
		helm install, helm upgrade, kubectl apply, kubectl delete, terraform apply, terraform destroy,
		tofu apply, tofu destroy, pulumi up, pulumi destroy,
		vercel deploy, netlify deploy, fly deploy, flyctl deploy, wrangler deploy, wrangler publish, firebase deploy,
		serverless deploy, sls deploy,
		sam deploy, cdk deploy, cdk destroy, gcloud run deploy, gcloud app deploy, railway up, aws s3 sync`)
	resetting = callPrefixes(`dropdb, prisma migrate reset, prisma db push, supabase db reset, supabase db push,
		manage.py flush, manage.py reset_db,
		artisan migrate:fresh, artisan migrate:refresh, artisan migrate:reset, dotnet ef database drop, sqlx database reset, sqlx database drop,
		diesel database reset, flyway clean, sequelize db:drop, sequelize-cli db:drop, typeorm schema:drop, redis-cli flushall, redis-cli flushdb`)
)

var databaseClients = strings.Fields("psql mysql mariadb sqlite3 sqlcmd mongosh mongo")

var destroysData = regexp.MustCompile(`(?i)\b(?:drop (?:database|schema|table)|truncate |dropDatabase)`)

// clues are parts of words, of which every harmful command has one. Most commands have none, and need not be parsed.
var clues = strings.Fields(`push publish deploy release upload apply destroy delete helm pulumi railway gh
	reset drop wipe flush fresh truncate purge flyway recreate vercel s3`)

// Harm says what some call of a command does that cannot be taken back, or returns "".
func Harm(command string) string { return string(harmOfCommand(command)) }

func harmOfCommand(command string) harm {
	lower := strings.ToLower(command)
	if !slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(lower, clue) }) {
		return harmless
	}
	file, err := parse(command)
	if err != nil {
		return harmless // No shell will run it either.
	}
	for node := range syntax.Preorder(file) {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall {
			continue
		}
		if h := harmOfCall(unwrap(argumentsOf(call))); h != harmless {
			return h
		}
	}
	return harmless
}

func harmOfCall(args []string) harm {
	switch {
	case len(args) == 0, slices.ContainsFunc(args, isDryRun):
		return harmless
	case beginsAsAny(args, publishing), nameOf(args[0]) == "vercel" && slices.Contains(args, "--prod"):
		return publishes
	case beginsAsAny(args, resetting), slices.Contains(databaseClients,
		nameOf(args[0])) && slices.ContainsFunc(args, destroysData.MatchString):
		return resets
	}
	if len(args) > 2 && isOneOf(nameOf(args[0]), "sh", "bash", "zsh") {
		if isOneOf(args[1], "-c", "-lc", "-ec") {
			return harmOfCommand(args[2])
		}
		if args[1] == "-n" { // The shell only checks the script's syntax.
			return harmless
		}
	}
	if script := scriptOf(args); script != "" {
		if h := harmOfScript(script); h != harmless {
			return h
		}
		return harmOfSubcommand(script, operands(args[slices.Index(args, script):]))
	}
	for _, target := range targetsOf(args) {
		if h := harmOfName(target); h != harmless {
			return h
		}
	}
	return harmless
}

func isDryRun(arg string) bool {
	return isOneOf(arg, "--help", "--check", "--dryrun", "--dry-run", "--dry-run=client", "--dry-run=server")
}

// harmOfScript takes "tests/push.sh" and "deploy_test.sh" for tests of what they name.
func harmOfScript(file string) harm {
	h := harmOfName(stem(file))
	if isTestFile(file) && h == publishes {
		return harmless
	}
	if isInTestFolder(file) && (h == publishes || isTestFile(file)) {
		return harmless
	}
	return h
}

// harmOfSubcommand finds harm in "db.sh reset" and "manage.sh deploy". Any other program, and a test, may take such words as mere data.
func harmOfSubcommand(script string, operands []string) harm {
	isShell := isOneOf(path.Ext(script), ".sh", ".bash")
	isChore := isShell && hasOneOf(wordsIn(stem(script)), "db", "database", "manage", "run", "dev", "do", "tasks", "ops", "ci", "ctl")
	if !isChore || len(operands) == 0 || ofScript(script) == Tests {
		return harmless
	}
	return harmOfName(stem(script) + " " + operands[0])
}

// harmOfName finds harm in "deploy:test" and "test:db:reset", and none in "test:deploy" and "assembleRelease".
func harmOfName(name string) harm {
	words := wordsIn(name)
	if hasOneOf(words, "db", "database", "ecto", "schema") && hasOneOf(words, "reset", "drop", "wipe", "flush", "truncate", "purge", "recreate") {
		return resets
	}
	// With an underscore, the name is that of the test of a reset.
	if slices.Equal(words, []string{"reset", "test"}) && !strings.Contains(name, "_") {
		return resets
	}
	doesBoth := slices.Contains(words, "and")
	for _, word := range words {
		switch {
		case slices.Contains(testWords, word) && !doesBoth, isOneOf(word, "lint", "check", "verify", "validate", "pre") && !doesBoth:
			return harmless
		case isOneOf(word, "deploy", "redeploy", "publish", "unpublish", "push"):
			return publishes
		case word == "release" && (doesBoth || !hasOneOf(words, "build", "assemble", "bundle", "compile", "notes", "changelog", "check")):
			return publishes
		}
	}
	return harmless
}
