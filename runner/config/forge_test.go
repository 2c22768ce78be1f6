package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func loadForge(t *testing.T, files ...string) (Config, error) {
	t.Helper()
	var paths []string
	for _, text := range files {
		paths = append(paths, filepath.Join(t.TempDir(), FileName))
		if err := os.WriteFile(paths[len(paths)-1], []byte("forge: "+text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(paths...)
}

func TestAForgesTokenStaysAKeyWhenALaterFileNamesAnother(t *testing.T) {
	c, err := loadForge(t, "{kind: forgejo, token: MINE}", "{token: THEIRS, base: next}")
	if err != nil || c.Forge.Kind != Gitea || c.Forge.Base != "next" || !slices.Equal(c.Forge.Tokens(), []string{"THEIRS"}) || !slices.Contains(c.Keys(), "MINE") {
		t.Errorf("got %+v with the keys %v, %v", c.Forge, c.Keys(), err)
	}
}

func TestFaultsInAForgesSettingsQuoteNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"{kind: gitlab}": "gitea",
		"{url: 'https://me:secret@git.example.com'}":       "front page",
		"{url: 'https://git.example.com/api/v1'}":          "front page",
		"{token: ghp_" + strings.Repeat("secret", 6) + "}": "never its value",
		"{token: [A, B]}": "one variable",
	} {
		if _, err := loadForge(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
