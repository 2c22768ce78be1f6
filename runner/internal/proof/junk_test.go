package proof

import (
	"strings"
	"testing"
)

func TestJunk(t *testing.T) {
	for _, c := range []struct{ name, before, added, want string }{
		{"a virtual environment of any name", "pyproject.toml", "env/pyvenv.cfg env/bin/python env/lib/site-packages/six.py", "env/"},
		{"packages", "web/package.json", "web/node_modules/x/package.json web/node_modules/x/dist/i.js", "web/node_modules/"},
		{"vendored modules", "go.mod", "vendor/modules.txt vendor/a/a.go", "vendor/"},
		{"a bundle", "package.json", "dist/app.js src/app.ts", "dist/"},
		{"compiled TypeScript", "package.json src/sum.ts", "build/sum.js", "build/"},
		{"Maven's output", "pom.xml", "target/classes/A.class target/surefire-reports/a.xml", "target/"},
		{"a new project's output", "", "cli/Cargo.toml cli/src/main.rs cli/target/debug/cli", "cli/target/"},
		{"coverage", "package.json", "coverage/lcov.info coverage/index.html cover.out", "cover.out coverage/"},
		{"logs", "go.mod", "server.log logs/app.log.1 nohup.out", "logs/app.log.1 nohup.out server.log"},
		{"Go's cache", "go.mod", ".gocache/README .gocache/0a/" + strings.Repeat("0a", 32) + "-d", ".gocache/"},
		{"pip's target", "pyproject.toml", "libs/six.py libs/six-1.0.dist-info/RECORD", "libs/"},
		{"Elixir's folders", "mix.exs", "deps/x/lib/x.ex _build/dev/a.beam", "_build/ deps/"},
		{"reports and archives", "package.json", "app.jar coverage.xml logs/app.log.gz playwright-report/index.html", "app.jar coverage.xml logs/app.log.gz playwright-report/"},
		{"Playwright's results", "package.json", "test-results/.last-run.json", "test-results/"},
		{"a release", "go.mod", "dist/calc.tar out/calc.deb", "dist/ out/"},
		{"a compiled program", "go.mod", "calc:program main.o", "calc main.o"},
		{"a file that no forge takes", "go.mod", "testdata/dump.bin:huge", "testdata/dump.bin"},
		{"an old file that has grown so", "data.csv", "data.csv:huge", "data.csv"},

		{"output that the project keeps", "package.json dist/index.js vendor/a.js", "dist/more.js dist/x.so vendor/b.js", ""},
		{"source in folders with those names", "go.mod", "build/Dockerfile build/release.sh internal/build/build.go pkg/target/target.go pkg/dist/normal.go", ""},
		{"packages with those names", "go.mod main.go", "target/target.go target/README.md dist/normal.go build/main.go deps/deps.go", ""},
		{"a page with such a name", "package.json", "src/pages/test-results/index.js", ""},
		{"a library that is added by hand", "package.json", "static/vendor/htmx.js", ""},
		{"the data of tests", "go.mod", "testdata/app.log tests/sample.log testdata/node_modules/x/i.js testdata/hello:program", ""},
		{"a wrapper and a changelog", "build.gradle", "gradle/wrapper/gradle-wrapper.jar CHANGELOG.md log.go", ""},
	} {
		before := strings.Fields(c.before)
		after := strings.Fields(c.before)
		var written []WrittenFile
		for file := range strings.FieldsSeq(c.added) {
			name, quality, _ := strings.Cut(file, ":")
			w := WrittenFile{Path: name}
			switch quality {
			case "huge":
				w.Size = MaxFileBytes + 1
			case "program":
				w.Start = []byte("\x7fELF")
			}
			written = append(written, w)
			after = append(after, name)
		}
		var got []string
		for _, pile := range Junk(written, before, after) {
			got = append(got, pile.Subject)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: the junk is %q, not %q", c.name, got, c.want)
		}
	}
}

func TestAnApprovalOfJunkHoldsForThoseFilesAlone(t *testing.T) {
	version := func(written ...WrittenFile) string {
		return Junk(written, nil, []string{"package.json", "dist/a.js", "dist/b.js"})[0].Version
	}
	a := WrittenFile{Path: "dist/a.js", Version: "1"}
	if version(a) == version(a, WrittenFile{Path: "dist/b.js"}) || version(a) == version(WrittenFile{Path: a.Path, Version: "2"}) {
		t.Error("other content has the same version")
	}
}
