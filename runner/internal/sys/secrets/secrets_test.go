package secrets_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/secrets"
)

// only leaves the test no variables but those given.
func only(tb testing.TB, variables ...string) {
	tb.Helper()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		tb.Setenv(name, "")
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		tb.Setenv(name, value)
	}
}

func TestWhichVariablesAreKeys(t *testing.T) {
	ctx := secrets.With(t.Context(), []string{"MINE"})
	for name, want := range map[string]bool{
		"OPENAI_API_KEY": true, "apikey": true, "API_KEY_2": true, "ANTHROPIC_AUTH_TOKEN": true, "MINE": true, "TEMPORAL_TLS_CLIENT_KEY_DATA": true,
		"PATH": false, "RAPID_KEYBOARD": false, "NPM_TOKEN": false,
	} {
		if got := secrets.IsKey(ctx, name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

const (
	random  = "q7Zk2Lm9Xw4Rt8Vb"
	keyLine = "MadeUpLine0fAKeyMadeUpLine0fAKeyMadeUpLine0fAKeyMadeUpLine0fAKey"
	pem     = "-----BEGIN " + "PRIVATE KEY-----\n" + keyLine + "\n-----END PRIVATE KEY-----"
)

func TestASecretIsKnownByItsNameOrItsValue(t *testing.T) {
	for variable, part := range map[string]string{
		"AWS_SECRET_ACCESS_KEY=" + random:       random,
		"AWS_SECRET_ACCESS_KEY=/" + random:      "/" + random,
		"AWS_ACCESS_KEY_ID=MADEUP0123456789":    "MADEUP0123456789",
		"AZURE_CLIENT_SECRET=" + random:         random,
		"NPM_TOKEN=dummy-token-0123":            "dummy-token-0123",
		"npm_config__authToken=" + random:       random,
		"POETRY_PYPI_TOKEN_PYPI=" + random:      random,
		"BUNDLE_GEMS__EXAMPLE__COM=u:" + random: "u:" + random,
		"PGPASSWORD=correcthorsebattery":        "correcthorsebattery",
		"MYSQL_PWD=SuperSecret123":              "SuperSecret123",
		"SMTP_PASS=pässwörtchen":                "pässwörtchen",
		"SECRET_KEY_BASE=" + random:             random,
		"STRIPE_KEY=" + random:                  random,
		"MINE=" + random:                        random,
		"ANYTHING=ghp_" + random + random:       "ghp_" + random + random,
		"DEPLOYER=" + pem:                       keyLine,
		`SERVICE_ACCOUNT={"type": "service_account", "private_key": "` + strings.ReplaceAll(pem, "\n", `\n`) + `"}`: keyLine,

		"DB_PASSWORD_PROD=summer rain is wet":                             "summer rain is wet",
		"DB_PASS_FOR_BILLING=Tr0ub4dor&3x":                                "Tr0ub4dor&3x",
		"LDAP_PASSWORD=blue.tiger.runs":                                   "blue.tiger.runs",
		"LICENSE_KEY=AB12-CD34-EF56":                                      "AB12-CD34-EF56",
		"BW_SESSION=" + random:                                            random,
		"SMTP_URL=smtp://me@corp.invalid:" + random + "@mail.invalid:587": random,
		"JDBC=jdbc:oracle:thin:scott/" + random + "@db.invalid:1521/x":    random,
		"ODBC=Driver={Some Server};Pwd={a;" + random + "}":                "a;" + random,
		"ODBC=Server = db; Password = " + random + ";":                    random,
		"MATTERMOST_URL=https://chat.invalid/hooks/" + random:             random,
		"MAINNET_RPC_URL=https://node.invalid/v2/" + random:               random,

		"DATABASE_URL=postgres://app:" + random + "@localhost/x":            random,
		"DATABASE_URL=postgres://app:p%40ss%2Fw0rd99x@db.invalid/x":         "p@ss/w0rd99x",
		"DATABASE_URL=postgres://app:p@ss" + random + "@db.invalid:5432/x":  "p@ss" + random,
		"DATABASE_URL=postgres://app:hunter2@db.invalid/x":                  "app:hunter2@",
		"REDIS_URL=redis://:" + random + "@cache:6379":                      random,
		"GOPROXY=https://a.invalid,https://u:" + random + "@b.invalid,off":  random,
		"SENTRY_DSN=https://" + random + "@errors.invalid/1":                random,
		"DSN=app:" + random + "@tcp(db:3306)/x":                             random,
		"DB=Server=db;User Id=sa;Password=" + random + ";":                  random,
		"DB=host=db user=app password=" + random:                            random,
		"JDBC=jdbc:postgresql://db/x?user=a&password=" + random:             random,
		"STORAGE=AccountName=a;AccountKey=" + random + "==;Suffix=x":        random + "==",
		"JAVA_TOOL_OPTIONS=-Xmx1g -Dhttp.proxyPassword=" + random:           random,
		"OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer " + random:         random,
		"ANTHROPIC_CUSTOM_HEADERS=Authorization: Bearer " + random:          random,
		`DOCKER_AUTH_CONFIG={"auths":{"r":{"auth":"` + random + `"}}}`:      random,
		"SLACK_WEBHOOK_URL=https://chat.invalid/services/T0/B0/" + random:   random,
		"ALERTS=https://hooks.chat.invalid/services/T0/B0/" + random:        random,
		"DEPLOY_HOOK=https://deploy.invalid/fire/mine":                      "https://deploy.invalid/fire/mine",
		"NEXT_PUBLIC_DB=postgres://app:" + random + "@db.invalid/by-mishap": random,
	} {
		t.Run("", func(t *testing.T) {
			only(t, variable)
			ctx := secrets.With(t.Context(), []string{"MINE"})
			name, value, _ := strings.Cut(variable, "=")
			if got := secrets.Variables(ctx); !slices.Equal(got, []string{name}) {
				t.Errorf("%s: the secrets are %q", variable, got)
			}
			if got := secrets.MaskOf(ctx).Text("<" + value + "> <" + part + ">"); got != "<[redacted]> <[redacted]>" {
				t.Errorf("%s: got %q", variable, got)
			}
		})
	}
}

func TestOrdinaryVariablesAreNoSecrets(t *testing.T) {
	for _, variable := range []string{
		"SSH_AUTH_SOCK=/tmp/ssh-q7Zk2Lm9/agent.123", "XAUTHORITY=/run/user/1000/xauth_q7Zk2L", "GIT_AUTHOR_NAME=Ada Lovelace", "GIT_ASKPASS=askpass-helper2",
		"TOKENIZERS_PARALLELISM=disabled-for-now", "MAX_TOKENS=100000000", "MAX_THINKING_TOKENS=31999000", "TOKEN_LIMIT=100000000000000", "TOKEN_STRATEGY=rotating",
		"PWD=/srv/Work/sk-1234-add-a-long-feature", "OLDPWD=/srv/Work", "PATH=/opt/token:/srv/sk-1234-add-a-long-feature/bin",
		"TLS_KEY_PATH=certs/server2024", "DB_PASSWORD_FILE=db_password_2024", "SSH_KEY=~/.ssh/id_ed25519", "SIGNING_KEY=keys/release2024.pem",
		"GOOGLE_APPLICATION_CREDENTIALS=/nowhere/service2024.json", "PASSWORD_STORE_DIR=/nowhere/store", "KEYBOARD_LAYOUT=" + random,
		"SSH_PUBLIC_KEY=" + random, "DEPLOY_KEY=ssh-ed25519 " + random, "STRIPE_KEY=pk_test_" + random, "NEXT_PUBLIC_MAPS_TOKEN=" + random,
		"GPG_KEY=A035C8C19219BA821ECEA86B64E628F8D684696D", "CACHE_KEY=" + random, "KMS_KEY_ID=" + random, "STARSHIP_SESSION_KEY=1234509876123450",
		"POSTGRES_PASSWORD=postgres", "DB_PASSWORD=mysecretpassword", "DB_PASSWORD=Password123!", "DB_PASSWORD=CHANGE_ME", "DB_PASSWORD=12345678", "DB_PASSWORD=x7Kp", "DB_PASSWORD=inventory",
		"MINIO_ROOT_PASSWORD=minioadmin", "JWT_SECRET=dev-secret-change-in-production", "OPENAI_API_KEY=your-api-key-goes-here", "SOME_API_KEY=dummy-key",
		"NPM_TOKEN=${FROM_ELSEWHERE}", "NPM_TOKEN=<paste yours>", "NPM_TOKEN=op://vault/npm/token", "NPM_TOKEN=XXXXX-XXXXX-XXXXX",
		"DATABASE_URL=postgres://postgres:postgres@db.invalid/x", "DATABASE_URL=postgres://shop:shop1@localhost/x", "DATABASE_URL=postgres://localhost/calc_test",
		"REMOTE=ssh://git@host.invalid/x", "REGISTRY=http://host.invalid:4873/some/path/@scope/x", "TOKEN_URL=https://login.invalid/oauth2/token",
		"WEBHOOK_URL=http://localhost:3000/webhooks/stripe", "LISTED_REGION=us-east-1", "CI_COMMIT_MESSAGE=Fix token: refreshing",
		"AUTH_SERVICE_ADDR=localhost:8080", "AUTH_SERVICE=localhost:8080", "PASSWORD_HASHER=Argon2id", "KEY_SETUP=pbkdf2_sha256", "AUTH_FLOW=oauth2-pkce",
		"AUTH_MAIL_FROM=Support@shop.example", "AUTH_CONTACT=Support@shop.example", "TOKEN_CONTRACT=ERC20Token", "CALLBACK_URL=https://shop.invalid/webhooks/paymentIntentSucceeded",
		"S3_KEY=uploads/2024/report.csv", "SSH_KEY=id_ed25519", "AUTH0_TENANT=acme-dev01", "REMOTE=ssh://git@host.invalid:22/a@b",
		"LS_COLORS=rs=0:di=01;34:*.key=01;31:*.token=00;90:",
	} {
		t.Run("", func(t *testing.T) {
			only(t, variable)
			if got := secrets.Values(secrets.With(t.Context(), []string{"LISTED_REGION"})); len(got) > 0 {
				t.Errorf("%s: got %q", variable, got)
			}
		})
	}
}

func TestASecretIsMaskedHoweverItIsEscaped(t *testing.T) {
	const password = `a "b"/c&d<9xyz`
	only(t, "DB_PASSWORD="+password)
	mask := secrets.MaskOf(t.Context())
	for _, text := range []string{
		password, `a \"b\"/c&d<9xyz`, `a \"b\"\/c&d<9xyz`, `a \"b\"/c\u0026d\u003c9xyz`, "a+%22b%22%2Fc%26d%3C9xyz", "a%20%22b%22%2Fc%26d%3C9xyz",
		"a &quot;b&quot;/c&amp;d&lt;9xyz", base64.StdEncoding.EncodeToString([]byte(password + "\n")),
	} {
		if got := mask.Text(text); !strings.HasPrefix(got, "[redacted]") {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestASecretIsMaskedAsProgramsPrintIt(t *testing.T) {
	const password = `it's a "long" one`
	only(t, "DB_PASSWORD="+password)
	mask := secrets.MaskOf(t.Context())
	texts := []string{`it\'s a "long" one`, `it's_a_"long"_one`}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		texts = append(texts, base64.StdEncoding.EncodeToString([]byte(user+password)))
	}
	for _, text := range texts {
		if got := mask.Text(text); !strings.Contains(got, "[redacted]") {
			t.Errorf("%s is not masked", text)
		}
	}
}

func TestAValueInAFileIsKnownAsItIsRead(t *testing.T) {
	only(t)
	found := secrets.InFile(".env", "A_PASSWORD=\"made\\$up93xx\"\nB_PASSWORD=`other93xx`\n")
	if got := secrets.MaskOf(secrets.Add(t.Context(), found)).Text("made$up93xx other93xx"); got != "[redacted] [redacted]" {
		t.Errorf("got %q", got)
	}
}

func TestASecretIsMaskedWhereverAWriteEnds(t *testing.T) {
	only(t, "SOME_API_KEY=sesame-0pen", "LONGER_TOKEN=sesame-0pen-wide", "OTHER_API_KEY=test_api_key")
	const text, want = "say sesame-0pen-wide, sesame-0pen, test_api_key, sesame", "say [redacted], [redacted], test_api_key, sesame"
	for size := 1; size <= len(text); size++ {
		var out strings.Builder
		w := secrets.Writer{Mask: secrets.MaskOf(t.Context()), To: &out}
		for piece := range slices.Chunk([]byte(text), size) {
			_, _ = w.Write(piece)
		}
		w.Flush()
		if out.String() != want {
			t.Errorf("in pieces of %d: %q", size, &out)
		}
	}
}

func TestAWholeLineIsNotHeldBack(t *testing.T) {
	only(t, "NPM_TOKEN="+random+"\n", "DEPLOYER="+pem)
	var out strings.Builder
	w := secrets.Writer{Mask: secrets.MaskOf(t.Context()), To: &out}
	_, _ = io.WriteString(&w, `{"text": "`+random+`"}`+"\n")
	if out.String() != `{"text": "[redacted]"}`+"\n" {
		t.Errorf("got %q", &out)
	}
}

func TestAFileOfSettingsHasSecrets(t *testing.T) {
	only(t)
	for _, c := range []struct{ file, content, name, value string }{
		{".env", "PORT=3000\r\nexport DB_PASSWORD=" + random + " # ours\r\nPOSTGRES_PASSWORD=postgres\r\n", "DB_PASSWORD in .env", random},
		{".env", "DB_PASSWORD='two words #9'\n", "DB_PASSWORD in .env", "two words #9"},
		{".env", `DEPLOYER="` + pem + `"`, "DEPLOYER in .env", keyLine},
		{".npmrc", "//registry.invalid/:_authToken=" + random, "_authToken in .npmrc", random},
		{"database.yml", "test:\n  adapter: postgresql\n  password: " + random + "\n", "password in database.yml", random},
		{"local.json", `{"port": 1, "clientSecret": "` + random + `"}`, "clientSecret in local.json", random},
		{"local.py", "TOKEN = os.getenv('X')\nSECRET_KEY = '" + random + "'\n", "SECRET_KEY in local.py", random},
		{"config/master.key", random + "\n", "the key in config/master.key", random},
		{"id_rsa", pem, "a private key in id_rsa", keyLine},
	} {
		found := secrets.InFile(c.file, c.content)
		values := secrets.Values(secrets.Add(t.Context(), found))
		if fmt.Sprint(found) != "["+c.name+"]" || !slices.Equal(values, []string{c.value}) {
			t.Errorf("%s: got %v with %q", c.content, found, values)
		}
	}
}

func TestACommandRunsAsItWasWritten(t *testing.T) {
	only(t, "NPM_TOKEN="+random, "OPENAI_API_KEY=sesame-0pen")
	commands := []string{
		"DB='postgres://app:spelt0ut4u@db.invalid/x?a=1' make test", "check --token=" + random, "psql postgres://app:an0ther0ne@db/x",
		`TOKEN="$(cat token)" make test`,
	}
	ctx := secrets.Add(t.Context(), secrets.InCommands(commands))
	for i, command := range commands {
		masked := secrets.MaskOf(ctx).Named(command)
		restored, err := secrets.Restore(ctx, masked)
		if isMasked := masked != command; isMasked != (i < 3) || restored != command || err != nil {
			t.Errorf("%s became %s, and then %s, %v", command, masked, restored, err)
		}
	}
	for _, name := range []string{"OPENAI_API_KEY", "UNSET"} {
		if _, err := secrets.Restore(ctx, "echo __loop_secret_"+name+"__"); err == nil || !strings.Contains(err.Error(), "the secret "+name+",") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestMaskingDataLeavesTheOriginal(t *testing.T) {
	only(t, "NPM_TOKEN="+random)
	type code string
	type data struct {
		Code  code
		List  []string
		Table map[string]*string
	}
	with := func(text string) any { return data{random, []string{text}, map[string]*string{text: &text}} }
	original := with(random)
	masked := secrets.Masked(secrets.MaskOf(t.Context()), original)
	if !reflect.DeepEqual(masked, with("__loop_secret_NPM_TOKEN__")) || !reflect.DeepEqual(original, with(random)) {
		t.Errorf("got %v from %v", masked, original)
	}
}

func BenchmarkALineOfOutput(b *testing.B) {
	var variables []string
	for i := range 30 {
		variables = append(variables, fmt.Sprintf("DB%d_URL=postgres://app:%c%s@db.invalid/x", i, 'A'+i, random))
	}
	only(b, variables...)
	w := secrets.Writer{Mask: secrets.MaskOf(context.Background()), To: io.Discard}
	line := []byte("--- PASS: TestTheServerAnswersARequestWithItsPosition/on_the_second_port (0.00s)\n")
	for b.Loop() {
		_, _ = w.Write(line)
	}
}
