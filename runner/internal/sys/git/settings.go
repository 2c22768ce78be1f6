package git

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
)

// A setting is one value of git's configuration.
type setting struct {
	scope string // Examples are "global" and "local".
	key   string // Git gives its first and its last part in lower case.
	value string
}

// userSettings is the configuration that holds in the user's checkout, read on first need.
type userSettings struct {
	mu    sync.Mutex
	known bool
	all   []setting
}

// settings returns the user's settings in git's order, with every include followed.
func (r *Repo) settings(ctx context.Context) ([]setting, error) {
	s := &r.userConfig
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known {
		return s.all, nil
	}
	out, err := r.git(ctx, "config", "-z", "--list", "--show-scope")
	if err != nil {
		return nil, err
	}
	for entry := range slices.Chunk(splitNul(out), 2) {
		key, value, hasValue := strings.Cut(entry[1], "\n")
		if !hasValue {
			value = "true"
		}
		s.all = append(s.all, setting{scope: entry[0], key: key, value: value})
	}
	s.all = s.all[:len(s.all)-len(fixedSettings)] // loop's own settings come last.
	s.known = true
	return s.all, nil
}

// hasAny reports whether one of some keys is set.
func hasAny(settings []setting, keys ...string) bool {
	return slices.ContainsFunc(settings, func(s setting) bool { return slices.Contains(keys, s.key) })
}

// agentDenylist has patterns for the settings that no agent gets, by section and name.
var agentDenylist = strings.Fields(`
	include.* includeif.* extensions.* core.repositoryformatversion core.bare core.worktree
	core.sparsecheckout* index.sparse core.splitindex core.fsmonitor core.hookspath hook.* init.templatedir maintenance.* lfs.storage
	remote.* remotes.* branch.* submodule.* lfs.url lfs.pushurl url.pushinsteadof
	credential.* core.askpass core.sshcommand http.extraheader http.cookiefile http.sslcert http.sslkey
	sendemail.* imap.* github.* gitlab.* *.*token* *.*password* *.gpgsign tag.forcesignannotated`)

// isSafeForAgent reports whether an agent may have a setting. It may not have one
// that describes the user's own git folder, leads to a remote, or holds or needs a credential.
func (s setting) isSafeForAgent() bool {
	section, subsection, name := s.parts()
	if section == "url" && (strings.Contains(subsection, "@") || strings.HasPrefix(subsection, "ssh:")) {
		return false
	}
	return !slices.ContainsFunc(agentDenylist, func(pattern string) bool {
		matches, _ := path.Match(pattern, section+"."+name)
		return matches
	})
}

func (s setting) isLocal() bool { return s.scope == "local" || s.scope == "worktree" }

func (s setting) isIdentity() bool {
	section, _, _ := s.parts()
	return section == "user" || section == "author" || section == "committer"
}

func (s setting) parts() (section, subsection, name string) {
	section, rest, _ := strings.Cut(s.key, ".")
	dot := strings.LastIndex(rest, ".")
	if dot < 0 {
		return section, "", rest
	}
	return section, rest[:dot], rest[dot+1:]
}

// multiValued has the settings whose values add up, by section and name.
var multiValued = []string{"include.path", "safe.directory", "url.insteadof", "log.excludedecoration", "blame.ignorerevsfile", "versionsort.suffix"}

// configText returns settings as a configuration file has them. It leaves out
// a value that a later one overrides, since "git config" refuses to set a key that has several.
func configText(settings []setting) string {
	var text strings.Builder
	for i, s := range settings {
		header, subsection, name := s.parts()
		overridden := slices.ContainsFunc(settings[i+1:], func(later setting) bool { return later.key == s.key })
		if overridden && !slices.Contains(multiValued, header+"."+name) {
			continue
		}
		if subsection != "" {
			header += " " + quoted(subsection)
		}
		text.WriteString("[" + header + "]\n\t" + name + " = " + quoted(s.value) + "\n")
	}
	return text.String()
}

// quoted returns a value as a configuration file has it.
func quoted(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"`
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
