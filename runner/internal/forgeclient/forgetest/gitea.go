package forgetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const password = "a-password-for-tests"

const giteaSettings = `WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
OFFLINE_MODE = true
DISABLE_SSH = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = %[3]d
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`

// A Gitea is the real program, at work on loopback.
type Gitea struct {
	url, home string
	tokens    map[string]string
	server    *exec.Cmd
	log       strings.Builder
}

// StartGitea starts the program at a path, and never as root.
func StartGitea(program string) (g *Gitea, err error) {
	g = &Gitea{tokens: map[string]string{}}
	g.home, err = os.MkdirTemp("", "gitea-") // A test's own folder is closed to other users.
	if err != nil {
		return nil, err
	}
	err = g.start(program)
	if err != nil {
		g.Stop()
		return nil, fmt.Errorf("%w\n%s", err, &g.log)
	}
	return g, nil
}

func (g *Gitea) start(program string) error {
	free, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	g.url = "http://" + free.Addr().String()
	own := filepath.Join(g.home, "gitea")
	settings := filepath.Join(g.home, "app.ini")
	text := fmt.Appendf(nil, giteaSettings, g.home, free.Addr().(*net.TCPAddr).Port, PageSize)
	if err := errors.Join(free.Close(), place(program, own), os.WriteFile(settings, text, 0o600)); err != nil {
		return err
	}
	who := unprivileged(g.home, settings)
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(context.Background(), own, append([]string{"--config", settings}, args...)...)
		cmd.Dir = g.home
		cmd.Env = []string{"HOME=" + g.home, "USER=git", "PATH=" + os.Getenv("PATH")}
		cmd.SysProcAttr = who
		return cmd
	}
	server := command("web")
	server.Stdout = &g.log
	server.Stderr = &g.log
	server.WaitDelay = time.Second
	if err := server.Start(); err != nil {
		return err
	}
	g.server = server
	for end := time.Now().Add(2 * time.Minute); send("", http.MethodGet, g.url+"/api/healthz", nil, nil) != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(end) {
			return errors.New("gitea does not answer")
		}
	}
	createAdmin := command("admin", "user", "create", "--admin", "--username", Owner, "--password", password,
		"--email", Owner+"@example.com", "--must-change-password=false")
	if out, err := createAdmin.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return g.addAccounts()
}

// place puts the program where another user can run it.
func place(program, to string) error {
	program, err := filepath.EvalSymlinks(program)
	if err != nil || os.Link(program, to) == nil {
		return err
	}
	content, err := os.ReadFile(program)
	return errors.Join(err, os.WriteFile(to, content, 0o755))
}

func (g *Gitea) addAccounts() (err error) {
	for _, account := range []string{Author, Reviewer, Stranger} {
		var token struct{ SHA1 string }
		err = errors.Join(err,
			g.administer(http.MethodPost, "/admin/users", object{
				"username": account, "password": password, "email": account + "@example.com", "must_change_password": false,
			}),
			// These are the scopes that the manual asks for.
			send(account+":"+password, http.MethodPost, g.url+"/api/v1/users/"+account+"/tokens",
				object{"name": "tests", "scopes": []string{"write:repository", "write:issue", "read:user"}}, &token))
		g.tokens[account] = token.SHA1
	}
	return err
}

func (g *Gitea) administer(method, path string, body any) error {
	return send(Owner+":"+password, method, g.url+"/api/v1"+path, body, nil)
}

// Site makes a repository.
func (g *Gitea) Site(name string) (Site, error) {
	path := "/" + Owner + "/" + name
	err := g.administer(http.MethodPost, "/user/repos", object{"name": name, "default_branch": "main"})
	for _, account := range []string{Author, Reviewer} {
		err = errors.Join(err, g.administer(http.MethodPut, "/repos"+path+"/collaborators/"+account, object{"permission": "write"}))
	}
	resolve := func(comment int64) error {
		return g.submit(path+"/issues/resolve_conversation",
			url.Values{"action": {"Resolve"}, "origin": {"timeline"}, "comment_id": {fmt.Sprint(comment)}})
	}
	return Site{
		Kind: "gitea", URL: g.url, Name: name, API: g.url + "/api/v1/repos" + path, Remote: g.url + path + ".git",
		Tokens: g.tokens, Resolve: resolve,
	}, err
}

// submit logs in and sends a form, for what the API cannot do.
func (g *Gitea) submit(path string, form url.Values) error {
	jar, _ := cookiejar.New(nil)
	post := func(path string, form url.Values) error {
		r, err := http.NewRequestWithContext(context.Background(), http.MethodPost, g.url+path, strings.NewReader(form.Encode()))
		if err != nil {
			return err
		}
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		for _, cookie := range jar.Cookies(r.URL) {
			if cookie.Name == "_csrf" {
				r.Header.Set("X-Csrf-Token", cookie.Value)
			}
		}
		got, err := (&http.Client{Jar: jar}).Do(r)
		if err != nil {
			return err
		}
		defer got.Body.Close()
		page, _ := io.ReadAll(got.Body)
		if got.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s: %.300s", path, got.Status, page)
		}
		return nil
	}
	return errors.Join(post("/user/login", url.Values{"user_name": {Owner}, "password": {password}}), post(path, form))
}

// Stop ends the server, and removes its files.
func (g *Gitea) Stop() {
	if g.server != nil {
		_ = g.server.Process.Kill()
		_ = g.server.Wait()
	}
	_ = os.RemoveAll(g.home)
}
