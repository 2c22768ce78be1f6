package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/secrets"
)

// ErrDiverged says that a remote's branch has commits which a push would lose.
var ErrDiverged = errors.New("the remote's branch has other commits")

// A Remote is another repository, by the name that it has here.
type Remote struct {
	Name    string
	Address string // that is pushed to. It may hold a password
	// Variable may name a token, which is offered over HTTP to Site alone, before git's own credentials.
	Site, Variable string

	repo *Repo
}

// Remote returns the one of a name; with none, origin or the only one.
func (r *Repo) Remote(ctx context.Context, name string) (Remote, error) {
	out, err := r.git(ctx, "remote")
	names := strings.Fields(out)
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	name = cmp.Or(name, "origin")
	switch {
	case err != nil:
		return Remote{}, err
	case len(names) == 0:
		return Remote{}, fmt.Errorf(`%s has no remote; add its forge with "git remote add origin ADDRESS"`, r.Root)
	case !slices.Contains(names, name):
		return Remote{}, fmt.Errorf(`there is no remote %q; set "remote" under "forge" in the settings to one of %s`, name, strings.Join(names, ", "))
	}
	address, err := r.git(ctx, "remote", "get-url", "--push", "--", name)
	return Remote{Name: name, Address: address, repo: r}, err
}

// Fetch gets a commit's objects, and moves no ref.
func (m Remote) Fetch(ctx context.Context, commit string) error {
	if strings.Trim(commit, "0123456789abcdef") != "" || commit == "" {
		return fmt.Errorf("%.80q is no commit", commit)
	}
	if known, err := m.repo.Resolve(ctx, commit); known != "" || err != nil {
		return err
	}
	_, err := m.transfer(ctx, "fetch", "--quiet", "--refmap=", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules", "--no-auto-maintenance", "--", m.Name, commit)
	return err
}

// Push moves a ref of the remote forward to a commit, and never by force.
func (m Remote) Push(ctx context.Context, commit, ref string) error {
	// The hook that would upload the files of Git LFS does not run.
	lfs, err := m.repo.Holding(ctx, commit, "filter=lfs", ":(glob)**/.gitattributes")
	if len(lfs) > 0 {
		_, err = m.transfer(ctx, "lfs", "push", "--", m.Name, commit)
	}
	if err != nil {
		return err
	}
	out, err := m.transfer(ctx, "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--", m.Name, commit+":"+ref)
	if err != nil && strings.Contains(out, "\t[rejected] (") {
		return ErrDiverged
	}
	for line := range strings.Lines(out) { // with --porcelain, the reason is not among the errors
		if parts := strings.SplitN(strings.TrimSpace(line), "\t", 3); err != nil && len(parts) == 3 && parts[0] == "!" {
			return fmt.Errorf("%w\n%s: %s", err, ref, m.masked(ctx, parts[2]))
		}
	}
	return err
}

// transfer runs a command that is safe to repeat. Nobody can be asked for a password, since git has no terminal here.
func (m Remote) transfer(ctx context.Context, args ...string) (out string, err error) {
	own := call{dir: m.repo.Root, env: append(secrets.Give(m.Variable), "SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS="+cmp.Or(os.Getenv("SSH_ASKPASS"), "false"))}
	ways := []call{own}
	if m.Variable != "" && strings.HasPrefix(m.Address, "http") {
		// A helper is asked only for its own site, even after a redirect. The empty one keeps the user's from storing the token.
		key := "credential." + m.Site + ".helper"
		helper := `!f() { test "$1" != get || printf 'username=token\npassword=%s\n' "$` + m.Variable + `"; }; f`
		ways = []call{{dir: own.dir, env: slices.Concat(own.env, settings(key, "", key, helper))}, own}
	}
	for _, way := range ways {
		said, refused := way.exec(ctx, args)
		if refused == nil {
			return said, nil
		} else if err == nil {
			out = said
			err = errors.New(m.masked(ctx, refused.Error()))
		}
	}
	return out, err
}

func (m Remote) masked(ctx context.Context, text string) string {
	return secrets.MaskOf(secrets.With(ctx, []string{m.Variable})).Text(text)
}

// settings returns the variables that give git more keys, each followed by its value.
func settings(pairs ...string) (env []string) {
	var n int
	_, _ = fmt.Sscan(os.Getenv("GIT_CONFIG_COUNT"), &n)
	for pair := range slices.Chunk(pairs, 2) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, pair[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, pair[1]))
		n++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", n))
}
