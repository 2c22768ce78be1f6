package agent

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/internal/proc"
	"github.com/loop/loop/runner/internal/shell"
)

// equipGemini lets Gemini CLI reach the private folder, and keeps its keys from its commands.
func equipGemini(c *proc.Command, p program, t Turn) error {
	c.Args = append(c.Args, "--include-directories", t.Private)
	c.Env = append(c.Env, "NO_BROWSER=true") // nobody is there to sign in
	if p.unsetKeys() == "" {
		return nil
	}
	// Its own redaction can be switched on only in the user's or the system's settings. It runs each
	// command in bash, with GEMINI_CLI set; a bash that starts Gemini itself must keep the keys.
	file, script := filepath.Join(t.Private, ".bashenv"), `[ -z "${GEMINI_CLI-}" ] || `+p.unsetKeys()+"\n"
	if own := os.Getenv("BASH_ENV"); own != "" {
		script = ". " + shell.Quote(own) + "\n" + script
	}
	c.Env = append(c.Env, "BASH_ENV="+file, "GEMINI_CLI=")
	return os.WriteFile(file, []byte(script), 0o600)
}

// stray shows a line that is no message. With a login that has expired, Gemini
// prints one before it speaks ACP, and then waits for a person.
func (s *session) stray(line string) {
	if !s.prompted && strings.Contains(line, "Please visit the following URL to authorize") {
		s.over = true
		s.giveUp(&Unavailable{Cause: Login, Detail: "it asks for a new sign-in"})
	}
	if !s.over {
		s.note("%s", line)
	}
}
