package leak_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

const value = "q7Zk2Lm9Xw4Rt8Vb"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestACheckoutHasMoreSecretsThanItsEnvironmentAndFewer(t *testing.T) {
	root := gittest.New(t, gittest.Files{".gitignore": ".env*\nlocal.yml\n", "compose.yaml": "password: commit7ed-0nce\n"})
	gittest.Write(t, root, gittest.Files{".env": "MAIL_PASSWORD=" + value + "\nDB_PASSWORD=commit7ed-0nce\n", "web/.env.local": "A_TOKEN=n0t-c0pied\n"})
	gittest.Write(t, root, gittest.Files{"local.yml": "password: f0r-set-up\n", ".env.example": "A_TOKEN=0nly-an-example\n"})
	t.Setenv("DATABASE_URL", "postgres://app:commit7ed-0nce@db.invalid/x")
	t.Setenv("OWNER_PASSWORD", filepath.Base(filepath.Dir(root)))
	t.Setenv("NPM_TOKEN", "fr0m-the-shell")
	c := config.Config{Worktrees: config.Worktrees{Copy: []string{".env"}}, Notify: "curl https://hooks.chat.invalid/T0/spelt0ut0nce4u"}
	c.Test.Setup = []string{"cp '" + filepath.Join(root, "local.yml") + "' ."}

	ctx := leak.WithSecrets(t.Context(), root, c)

	got := secrets.MaskOf(ctx).Text(value + " fr0m-the-shell spelt0ut0nce4u commit7ed-0nce n0t-c0pied f0r-set-up 0nly-an-example " + root)
	if want := "[redacted] [redacted] [redacted] commit7ed-0nce [redacted] [redacted] 0nly-an-example " + root; got != want {
		t.Errorf("got %q", got)
	}
	if slices.Contains(secrets.Variables(ctx), "DATABASE_URL") {
		t.Error("DATABASE_URL counts as a secret, although the commit has its password")
	}
}

func TestAnEnvFileInUTF16IsRead(t *testing.T) {
	root := t.TempDir()
	gittest.Write(t, root, gittest.Files{".env": "\xff\xfe" + strings.Join(strings.Split("A_TOKEN="+value+"\r\n", ""), "\x00") + "\x00"})
	if got := secrets.MaskOf(leak.WithSecretsWithoutGit(t.Context(), root)).Text(value); got != "[redacted]" {
		t.Errorf("got %q", got)
	}
}

// commitOnSide runs a script, commits what that leaves on a branch of its own, and returns the commits before and after.
func commitOnSide(t *testing.T, script string) (ctx context.Context, repo *git.Repo, base, tip string) {
	t.Helper()
	t.Setenv("NPM_TOKEN", value)
	root := gittest.New(t, gittest.Files{"old.txt": "old\n"})
	base = gittest.Sh(t, root, "git rev-parse HEAD")
	tip = gittest.Sh(t, root, "git switch -qc side; "+script+"; git add -A; git commit -qm work --allow-empty; git rev-parse HEAD; git switch -q main")
	repo, err := git.Open(t.Context(), root)
	check(t, err)
	return leak.WithSecrets(t.Context(), root, config.Config{}), repo, base, tip
}

func TestASecretIsFoundAndConcealedWhereverAChangeHasIt(t *testing.T) {
	const pointer = `id=$(printf %064d 7); mkdir -p .git/lfs/objects/00/00; echo $NPM_TOKEN > .git/lfs/objects/00/00/$id;` +
		`printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 17\n' $id > large.bin`
	for script, place := range map[string]string{
		`echo "token=$NPM_TOKEN" >> old.txt; touch empty`:           "old.txt",
		`{ head -c 65530 /dev/zero; echo "$NPM_TOKEN"; } > dump.db`: "dump.db",
		`ln -s "/run/$NPM_TOKEN" link`:                              "link",
		`mkdir "$NPM_TOKEN"; echo a > "$NPM_TOKEN/a"`:               "the name of __loop_secret_NPM_TOKEN__/a",
		pointer: "large.bin",
	} {
		ctx, repo, base, tip := commitOnSide(t, script)
		want := place + " has the value of NPM_TOKEN"
		leaks, err := leak.Since(ctx, repo, base, tip)
		if leaks.String() != want || err != nil {
			t.Errorf("%s: got %q, %v", script, leaks, err)
		}

		tree, err := leak.Conceal(ctx, repo, base, tip)
		check(t, err)
		saved, err := repo.Commit(ctx, tree, "Save "+value, base)
		check(t, err)
		if leaks, err := leak.Since(ctx, repo, base, saved); len(leaks) > 0 || err != nil {
			t.Errorf("%s: once it is concealed, got %q, %v", script, leaks, err)
		}
		changes, err := repo.Changes(base, saved)
		check(t, err)
		if leaks, err := leak.InChanges(ctx, repo, base, changes); leaks.String() != want || err != nil {
			t.Errorf("%s: for the placeholder, got %q, %v", script, leaks, err)
		}
	}
}

func TestASecretIsFoundInACommitThatALaterOneUndoes(t *testing.T) {
	ctx, repo, base, tip := commitOnSide(t, `echo $NPM_TOKEN > a; git add a; git commit -qm "Use $NPM_TOKEN"; rm a`)
	leaks, err := leak.Since(ctx, repo, base, tip)
	if got := leaks.String(); !strings.HasPrefix(got, "a has the value of NPM_TOKEN; the message of commit ") || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestATaskIsNotBlamedForWhatItsBaseHas(t *testing.T) {
	ctx, repo, _, tip := commitOnSide(t, `echo $NPM_TOKEN > a; git add a; git commit -qm earlier; echo more >> a`)
	base := gittest.Sh(t, repo.Root, "git rev-parse side^")
	if leaks, err := leak.Since(ctx, repo, base, tip); len(leaks) > 0 || err != nil {
		t.Errorf("got %q, %v", leaks, err)
	}
	if tree, err := leak.Conceal(ctx, repo, base, tip); tree != tip || err != nil {
		t.Errorf("its files were changed: %v", err)
	}
}
