package access

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func open(t *testing.T) Tokens {
	t.Helper()
	tokens, err := Open(t.Context(), gittest.New(t, gittest.Files{"a": ""}))
	if err != nil {
		t.Fatal(err)
	}
	return tokens
}

func TestATokenHoldsUntilItIsRevokedAndItsSecretIsNotStored(t *testing.T) {
	tokens := open(t)
	secret, err := tokens.Add("ci", Watcher)
	got, errCheck := tokens.Check(secret)
	stored, errRead := os.ReadFile(tokens.path)
	err = errors.Join(err, errCheck, errRead)
	if err != nil || got.Name != "ci" || got.Role != Watcher || strings.Contains(string(stored), secret[5:]) {
		t.Fatalf("%+v, %v, %s", got, err, stored)
	}
	for _, wrong := range []string{"", secret + " ", hashOf(secret)} {
		if _, err := tokens.Check(wrong); !errors.Is(err, ErrUnknown) {
			t.Errorf("%q: %v", wrong, err)
		}
	}
	if err := tokens.Revoke("ci"); err != nil {
		t.Fatal(err)
	}
	if _, err := tokens.Check(secret); !errors.Is(err, ErrUnknown) || tokens.Revoke("ci") == nil {
		t.Errorf("after revoking: %v", err)
	}
}

func TestOnlyTheLatestLinksHoldAndNoOtherTokenIsLost(t *testing.T) {
	tokens := open(t)
	first, err := tokens.AddLink("me")
	var group errgroup.Group
	for i := range maxLinks {
		group.Go(func() error { _, err := tokens.AddLink("me"); return err })
		group.Go(func() error { _, err := tokens.Add(fmt.Sprint("bot", i), Watcher); return err })
	}
	err = errors.Join(err, group.Wait())
	all, errList := tokens.List()
	if _, errFirst := tokens.Check(first); errors.Join(err, errList) != nil || len(all) != 2*maxLinks || !errors.Is(errFirst, ErrUnknown) {
		t.Errorf("%+v: %v, %v, %v", all, err, errList, errFirst)
	}
}

func TestBadNamesAndRolesAreRefused(t *testing.T) {
	tokens := open(t)
	if _, err := tokens.Add("taken", Watcher); err != nil {
		t.Fatal(err)
	}
	for _, c := range []Token{
		{Name: "taken", Role: Participant},
		{Name: "x", Role: "admin"},
		{Name: "", Role: Watcher},
		{Name: "Agent", Role: Watcher},
		{Name: "loop ", Role: Watcher},
		{Name: "a\nb", Role: Watcher},
		{Name: "a\u202eb", Role: Watcher},
		{Name: strings.Repeat("x", 65), Role: Watcher},
	} {
		if secret, err := tokens.Add(c.Name, c.Role); err == nil || secret != "" {
			t.Errorf("%+v was added", c)
		}
	}
}

func TestAFileOfVersionOneOpensAndOneThatCannotBeReadIsKept(t *testing.T) {
	tokens := open(t)
	if _, err := tokens.AddLink("me"); err != nil {
		t.Fatal(err)
	}
	first := `{"version": 1, "tokens": [{"name": "ci", "role": "watcher", "made": "2026-01-02T03:04:05Z", "sha256": "` + hashOf("s") + `"}]}`
	for content, fault := range map[string]string{first: "", first[:40]: "is damaged", `{"version": 2}`: "newer loop"} {
		if err := os.WriteFile(tokens.path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		got, errCheck := tokens.Check("s")
		_, errAdd := tokens.AddLink("me")
		after, _ := os.ReadFile(tokens.path)
		if fault == "" && got.Name != "ci" || fault != "" && (!strings.Contains(fmt.Sprint(errCheck), fault) || errAdd == nil || string(after) != content) {
			t.Errorf("%s: %+v, %v, %v", content, got, errCheck, errAdd)
		}
	}
}
