// Package access keeps the tokens by which people and programs reach a repository's runs over the network.
//
// Only their hashes are stored, since an agent can read whatever its user can. It knows nothing of HTTP.
package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// A Role is what a token allows. One that this version does not know may only read.
type Role string

// The roles.
const (
	Watcher     Role = "watcher"     // A watcher only reads.
	Participant Role = "participant" // A participant also sends messages and commands.
)

// A Token describes a token. It never holds the secret.
type Token struct {
	Name    string    `json:"name"` // The token's input is journalled under this name.
	Role    Role      `json:"role"`
	Created time.Time `json:"made"`
	Link    bool      `json:"link,omitempty"` // The token was made by [Tokens.AddLink].
}

type entry struct {
	Token
	Hash string `json:"sha256"`
}

const (
	version  = 1
	maxLinks = 5
)

type file struct {
	Version int     `json:"version"`
	Tokens  []entry `json:"tokens"`
}

// Tokens stores the tokens of one repository. Each call reads them anew, so a change by any process holds at once.
type Tokens struct{ path string }

// Open returns the tokens of the repository around dir.
func Open(ctx context.Context, dir string) (Tokens, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return Tokens{}, err
	}
	return Tokens{store.Tokens(repo)}, nil
}

// Add makes a token under a name that has none, and returns its secret.
func (s Tokens) Add(name string, role Role) (secret string, err error) {
	return s.add(Token{Name: name, Role: role})
}

// AddLink makes a participant's token for one start of a server. The latest five stay valid, so that an open page outlives a restart.
func (s Tokens) AddLink(name string) (secret string, err error) {
	return s.add(Token{Name: name, Role: Participant, Link: true})
}

func (s Tokens) add(t Token) (string, error) {
	switch {
	case t.Role != Watcher && t.Role != Participant:
		return "", fmt.Errorf("there is no role %q; use %s or %s", t.Role, Watcher, Participant)
	case strings.EqualFold(t.Name, state.FromAgent), strings.EqualFold(t.Name, state.FromLoop):
		return "", fmt.Errorf("%q is a voice of its own in a task's conversation; choose another name", t.Name)
	case !isValidName(t.Name):
		return "", fmt.Errorf("%.80q cannot be a token's name; use up to 64 bytes of visible text", t.Name)
	}
	secret := "loop_" + rand.Text()
	t.Created = time.Now().UTC().Truncate(time.Second)
	err := s.update(func(all []entry) ([]entry, error) {
		if !t.Link && slices.ContainsFunc(all, func(e entry) bool { return e.Name == t.Name && !e.Link }) {
			return nil, fmt.Errorf(`there is a token named %q already; revoke it first with "loop token revoke", or choose another name`, t.Name)
		}
		return dropOldLinks(append(all, entry{t, hashOf(secret)})), nil
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

func isValidName(name string) bool {
	if name == "" || len(name) > 64 || name != strings.TrimSpace(name) {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}

func dropOldLinks(all []entry) []entry {
	links := 0
	for i, e := range slices.Backward(slices.Clone(all)) {
		if !e.Link {
			continue
		}
		links++
		if links > maxLinks {
			all = slices.Delete(all, i, i+1)
		}
	}
	return all
}

// Revoke ends every token of a name, its links too.
func (s Tokens) Revoke(name string) error {
	return s.update(func(all []entry) ([]entry, error) {
		before := len(all)
		all = slices.DeleteFunc(all, func(e entry) bool { return e.Name == name })
		if len(all) == before {
			return nil, fmt.Errorf(`there is no token named %q; "loop token list" shows them`, name)
		}
		return all, nil
	})
}

// List returns the tokens, oldest first.
func (s Tokens) List() (tokens []Token, err error) {
	all, err := s.read()
	for _, e := range all {
		tokens = append(tokens, e.Token)
	}
	return tokens, err
}

// ErrUnknown says that no token has a secret.
var ErrUnknown = errors.New("the token is unknown, or has been revoked")

// Check returns the token that has a secret. It compares hashes, so the time that it takes gives no secret away.
func (s Tokens) Check(secret string) (Token, error) {
	all, err := s.read()
	if err != nil {
		return Token{}, err
	}
	hash := hashOf(secret)
	if i := slices.IndexFunc(all, func(e entry) bool { return e.Hash == hash }); i >= 0 {
		return all[i].Token, nil
	}
	return Token{}, ErrUnknown
}

func hashOf(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

func (s Tokens) read() ([]entry, error) {
	content, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var f file
	if err := json.Unmarshal(content, &f); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); delete it, and make the tokens again", s.path, err)
	}
	if f.Version > version {
		return nil, fmt.Errorf("%s is from a newer loop; use that one", s.path)
	}
	return f.Tokens, nil
}

// update replaces the file whole, under a lock, so that no revoking is lost to a server that starts.
func (s Tokens) update(edit func([]entry) ([]entry, error)) error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(s.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	all, err := s.read()
	if err != nil {
		return err
	}
	all, err = edit(all)
	if err != nil {
		return err
	}
	content, err := json.MarshalIndent(file{version, all}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(s.path+".new", append(content, '\n'), 0o600); err != nil {
		return err
	}
	return os.Rename(s.path+".new", s.path)
}
