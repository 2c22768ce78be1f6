// Package forgetest gives tests a forge: a real Gitea, or a stand-in for GitHub over a real git repository.
//
// It knows no SDK and no adapter, and speaks to either as a person's script would.
package forgetest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
)

// The accounts of every site. The first two can write to its repositories, and neither administers them.
const (
	Author   = "author"
	Reviewer = "reviewer"
	Stranger = "stranger"
)

// Owner has the repositories.
const Owner = "team"

// PageSize is the most that a site puts on a page, so that few items make several.
const PageSize = 3

type object = map[string]any

// A Site is a forge with one empty public repository.
type Site struct {
	Kind   string
	URL    string
	Name   string            // This is the repository's name.
	API    string            // This is the repository's URL in the REST API.
	Remote string            // This is the repository's address for git, without credentials.
	Tokens map[string]string // The keys are accounts.
	// Resolve marks as resolved the thread that a comment begins.
	Resolve func(comment int64) error `json:"-"`
}

// Send makes a request as an account, to a path under the repository's API.
func (s Site) Send(account, method, path string, body any) error {
	return send(s.Tokens[account], method, s.API+path, body, nil)
}

func send(token, method, address string, body, answer any) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	r, err := http.NewRequestWithContext(context.Background(), method, address, bytes.NewReader(text))
	if err != nil {
		return err
	}
	r.Header.Set("Content-Type", "application/json")
	if login, password, basic := strings.Cut(token, ":"); basic {
		r.SetBasicAuth(login, password)
	} else {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	got, err := http.DefaultClient.Do(r)
	if err != nil {
		return err
	}
	defer got.Body.Close()
	text, err = io.ReadAll(got.Body)
	if got.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", method, address, got.Status, text)
	} else if err != nil || answer == nil {
		return err
	}
	return json.Unmarshal(text, answer)
}

func git(dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(context.Background(), "git", append([]string{"-c", "user.name=Forge", "-c", "user.email=forge@example.com"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}
