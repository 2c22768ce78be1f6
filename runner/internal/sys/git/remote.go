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
	Address string // Pushes go to this address, which may hold a password.
	// Variable may name a token, which is offered over HTTP to Site alone, before git's own credentials.
	Site, Variable string

	repo *Repo
}

// Remote returns the remote of a name. An empty name means origin, or the only remote.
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
		return fmt.Errorf("%.80q is not a commit", commit)
	}
	if known, err := m.repo.Resolve(ctx, commit); known != "" || err != nil {
		return err
	}
	return m.fetch(ctx, commit)
}

func (m Remote) fetch(ctx context.Context, what string) error {
	_, err := m.transfer(ctx, "fetch", "--quiet", "--refmap=", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules",
		"--no-auto-maintenance", "--", m.Name, what)
	return err
}

// Push moves a ref of the remote forward to a commit, and never by force.
func (m Remote) Push(ctx context.Context, commit, ref string) error {
	// The hook that would upload the files of Git LFS does not run.
	lfs, err := m.repo.FilesContaining(ctx, commit, "filter=lfs", ":(glob)**/.gitattributes")
	if len(lfs) > 0 {
		_, err = m.transfer(ctx, "lfs", "push", "--", m.Name, commit)
	}
	if err != nil {
		return err
	}
	out, err := m.transfer(ctx, "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--", m.Name, commit+":"+ref)
	if err == nil {
		return nil
	}
	if strings.Contains(out, "\t[rejected] (") {
		return ErrDiverged
	}
	for line := range strings.Lines(out) { // With --porcelain, the reason is not among the errors.
		if parts := strings.SplitN(strings.TrimSpace(line), "\t", 3); len(parts) == 3 && parts[0] == "!" {
			return fmt.Errorf("%w\n%s: %s", err, ref, m.masked(ctx, parts[2]))
		}
	}
	return err
}

// transfer runs a command that is safe to repeat. Nobody can be asked for a password, since git has no terminal here.
func (m Remote) transfer(ctx context.Context, args ...string) (out string, err error) {
	askPass := cmp.Or(os.Getenv("SSH_ASKPASS"), "false")
	own := call{dir: m.repo.Root, env: append(secrets.Environ(m.Variable), "SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS="+askPass)}
	ways := []call{own}
	if m.Variable != "" && strings.HasPrefix(m.Address, "http") {
		// A helper is asked only for its own site, even after a redirect. The empty one keeps the user's from storing the token.
		key := "credential." + m.Site + ".helper"
		helper := `!f() { test "$1" != get || printf 'username=token\npassword=%s\n' "$` + m.Variable + `"; }; f`
		ways = []call{{dir: own.dir, env: slices.Concat(own.env, configEnv(key, "", key, helper))}, own}
	}
	for _, way := range ways {
		output, failure := way.exec(ctx, args)
		if failure == nil {
			return output, nil
		}
		if err == nil { // The first failure is the one to report.
			out = output
			err = errors.New(m.masked(ctx, failure.Error()))
		}
	}
	return out, err
}

func (m Remote) masked(ctx context.Context, text string) string {
	return secrets.MaskOf(secrets.With(ctx, []string{m.Variable})).Text(text)
}

// configEnv returns the variables that give git more keys, each followed by its value.
func configEnv(pairs ...string) (env []string) {
	var n int
	_, _ = fmt.Sscan(os.Getenv("GIT_CONFIG_COUNT"), &n)
	for pair := range slices.Chunk(pairs, 2) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, pair[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, pair[1]))
		n++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", n))
}

// Send moves a ref of the remote forward to a commit, after the files that Git LFS keeps for the commits that it carries.
func (m Remote) Send(ctx context.Context, commit, ref string, carried ...string) error {
	if len(carried) > 0 && m.repo.LFSScratch() != "" {
		if _, err := m.transfer(ctx, slices.Concat([]string{"lfs", "push", "--", m.Name}, carried)...); err != nil {
			return err
		}
	}
	_, err := m.transfer(ctx, "push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", m.Name, commit+":"+ref)
	return err
}

// Receive gets a commit with all its history from a ref of the remote, and moves no ref. Unlike [Remote.Fetch], it works with any server.
func (m Remote) Receive(ctx context.Context, commit, ref string) error {
	if !IsHash(commit) {
		return fmt.Errorf("%.80q is not a commit", commit)
	}
	if err := m.fetch(ctx, ref); err != nil {
		return err
	}
	if _, err := m.repo.Parents(commit); err != nil {
		return errors.Join(fmt.Errorf("%s of %s does not have the commit %.10s", ref, m.Name, commit), ctx.Err())
	}
	return nil
}

// Refs returns the names of the remote's refs under a prefix, which ends in a slash.
func (m Remote) Refs(ctx context.Context, prefix string) (refs []string, err error) {
	out, err := m.transfer(ctx, "ls-remote", "--refs", "--", m.Name, prefix+"*")
	for line := range strings.Lines(out) {
		if _, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); strings.HasPrefix(ref, prefix) {
			refs = append(refs, ref)
		}
	}
	return refs, err
}

// Delete deletes refs of the remote. One that is not there is no error.
func (m Remote) Delete(ctx context.Context, refs ...string) error {
	for some := range slices.Chunk(refs, 200) {
		args := []string{"push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", m.Name}
		for _, ref := range some {
			args = append(args, ":"+ref)
		}
		if _, err := m.transfer(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
