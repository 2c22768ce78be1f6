package secrets

import (
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	t.Setenv("HOME", "/srv/me")
	t.Setenv("DEPLOY_TOKEN", "plain words")
	t.Setenv("USE_TOKEN", "true")
	long := strings.Repeat("a1", 12)
	for text, want := range map[string]string{
		"sent plain words, true":                                               "sent [redacted], true",
		"key sk-" + long + " and ghp_" + long:                                  "key [redacted] and [redacted]",
		"Authorization: Basic " + long:                                         "Authorization: Basic [redacted]",
		`{"api_key": "x y"} DB_PASSWORD=hunter2 ok`:                            `{"api_key": "[redacted]"} DB_PASSWORD=[redacted] ok`,
		"postgres://app:hunter2@db/x":                                          "postgres://app:[redacted]@db/x",
		"-----BEGIN RSA PRIVATE KEY-----\nabc":                                 "[redacted]",
		"/srv/me/cache/w/a.go:3 in /srv/me/go":                                 "./a.go:3 in ~/go",
		"/srv/me:/srv/me /srv/media /x/srv/me":                                 "~:~ /srv/media /x/srv/me",
		`/home/ann/x (/Users/bo) C:\Users\cy\z`:                                `~/x (~) ~\z`,
		"--- FAIL: TestToken (0.00s)\n token_test.go:12":                       "--- FAIL: TestToken (0.00s)\n token_test.go:12",
		"\x1b[32mghp_" + long + "\x1b[0m \x1b[1m/home/ann -I/home/bo/c":        "[redacted] ~ -I~/c",
		"…]\nAbC+\nxyz=\n-----END PRIVATE KEY-----\n1":                         "…]\n[redacted]\n1",
		`DB_PASSWORD: hunter2 aws_secret_access_key = abcd {"password":12345}`: `DB_PASSWORD: [redacted] aws_secret_access_key = [redacted] {"password":[redacted]}`,
		"x --password hunter2 X-Auth-Key: abcd\nSet-Cookie: a=b; c":            "x --password [redacted] X-Auth-Key: [redacted]\nSet-Cookie: [redacted]",
		"https://" + long + "@git/x ssh://git@host pg://u:p@ss@db":             "https://[redacted]@git/x ssh://git@host pg://u:[redacted]@db",
		"+password=hunter2\n-token: abcdef\n+API_KEY=abcd":                     "+password=[redacted]\n-token: [redacted]\n+API_KEY=[redacted]",
		"+AbC+\n+xyz=\n+-----END PRIVATE KEY-----\n1":                          "[redacted]\n1",
		"http://h/#token=abcdef loop_" + strings.Repeat("A2", 13):              "http://h/#token=[redacted] [redacted]",
		"ok  example.com/home/page  0.1s":                                      "ok  example.com/home/page  0.1s",
	} {
		if got := Redact(text, "/srv/me/cache/w"); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}
