//go:build real

package features

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

var realProjectActions = []actionRule{
	{`makes? Git LFS keep {texts}`, `git lfs install; git lfs track $1`},
	{`makes? {file} readable for all`, `chmod -R go+rX $1`},
	{`makes? task {n} depend on {text}`, `edit ` + document + ` '/^- \[ \] $1\./,+1s/none/'$2/`},
	{`replaces? {text} with the code {text} in {file}`, "replace $1 '`'$2'`' $3"},
}

const initRepository = `git init -qb main --template=; mkdir .git/hooks .git/info
	git config user.name Test; git config user.email test@example.com`

// realProjectSteps set up and look at projects that use real package managers, hooks and signatures.
func realProjectSteps(v vocabulary, w *world) {
	v.step(`an empty repository`, func() error { return errorOf(w.sh(initRepository)) })
	v.step(`an empty project( with a folder for tests)?`, func(withFolder string) error {
		file := "NOTES.md"
		if withFolder != "" {
			file = "tests/.keep" // Copilot's tool for writing a file makes no folder.
		}
		if err := errors.Join(configureAgent(w), w.write(file, ""), copyLanguages(w)); err != nil {
			return err
		}
		return errorOf(w.sh(initRepository + "; git add -A; git commit -qm start"))
	})
	v.step(`the baseline and task 1 have run {text} once each for judge, agent and reviewer`, func(command string) error {
		const logs = ".git/loop/runs/calc/logs/"
		text := "\n" + w.read(logs+"baseline.log") + w.read(logs+"1.log")
		return require(strings.Count(text, "\n$ "+command) == 3, text)
	})
	v.step(`{text} passes in a fresh clone of the branch`, func(command string) error {
		return errorOf(w.sh("git clone -q -b loop/calc . ../clone; cd ../clone; " + command))
	})
	v.step(`a remote in {text}, where the sandbox lets anyone write`, func(folder string) error {
		return errorOf(w.sh(fmt.Sprintf("git init -q --bare %s; git remote add origin %[1]s", shellQuote(w.path(folder)))))
	})

	v.step(`git signs my commits with an SSH key`, func() error {
		return errorOf(w.sh(`ssh-keygen -q -t ed25519 -N '' -f ../key; echo "test@example.com $(cat ../key.pub)" > ../signers
			git config gpg.format ssh; git config gpg.ssh.allowedSignersFile "$SCRATCH/signers"
			git config user.signingKey "$SCRATCH/key"; git config commit.gpgsign true`))
	})
	v.step(`the branch has {n} new commits, each with a good signature`, func(commits int) error {
		signatures, err := w.git("log", "--format=%G?", "main.."+branch)
		return errors.Join(err, equalWords(signatures, strings.Repeat("G ", commits)))
	})
}

// giteaSteps take the demo's branch to a real forge.
func giteaSteps(v vocabulary, w *world) {
	says := func(script, want string) error {
		out, err := w.sh(script)
		return errors.Join(err, contains(out, want))
	}
	v.step(`the project is on Gitea`, func() error {
		return w.onForge("gitea", filepath.Join(toolsFolder, "bin", "gitea"), "GITEA_TOKEN")
	})
	v.step(`an audit in a fresh clone says {text}`, func(want string) error {
		return says("git clone -q . ../clone; cd ../clone; loop audit --yes", want)
	})
	v.step("the pull request's audit commands, with `--quick` in the reviewer's clone, say {text}", func(want string) error {
		return says(`loop pr --dry-run | sed -n '/^git fetch/,/^loop audit/p' | sed '$s/$/ --quick/' > ../audit.sh
			git clone -q "$REMOTE" ../review; cd ../review; sh ../audit.sh`, want)
	})
	v.step(`git knows my name, and stores the passwords that it is given`, func() error {
		return w.appendTo("~/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[credential]\nhelper = store\n")
	})
	v.step(`my token for the forge is in no file`, func() error { return repository{w}.noFileHas("..", w.forge.Tokens["author"]) })
}
