package policy

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// newPolicy lays out a machine: a home with a secret and a library, the user's checkout, a sibling of that, and two workspaces.
func newPolicy(t *testing.T) (p Policy, root string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	for file := range strings.FieldsSeq(`home/.ssh/key home/go/pkg/mod/lib/lib.go home/sdk-x/lib/os.x checkout/.git/config dep/dep.go
		work/1/.git/config work/1/sub/file work/1/.venv/bin/myapp work/2/file private/GOAL.md home/.cargo/env home/.nvm/nvm.sh home/go/pkg/mod/x.jar home/go/pkg/mod/x.tgz`) {
		path := filepath.Join(root, file)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600))
	}
	for link, target := range map[string]string{"work/dep": "dep", "work/1/out": "checkout", "work/1/dangling": "checkout/new"} {
		err = errors.Join(err, os.Symlink(filepath.Join(root, target), filepath.Join(root, link)))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", root+"/home")
	t.Setenv("GOMODCACHE", root+"/home/go/pkg/mod")
	t.Setenv("PATH", root+"/home/sdk-x/bin")
	return Policy{
		Dir: root + "/work/1", Checkout: root + "/checkout", Writable: []string{root + "/private"}, Readable: []string{root + "/work/dep"},
		Env: []string{"LOOP_GOAL=" + root + "/private/GOAL.md", "TMPDIR=" + root + "/temp", "ROOT=" + root},
	}, root
}

// scripts returns the lines of a text. In each, ⏎ stands for a line break.
func scripts(text string) []string {
	var all []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		all = append(all, strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"))
	}
	return all
}

func expect(t *testing.T, p Policy, want Reason, text string) {
	t.Helper()
	for _, script := range scripts(text) {
		var got Reason
		d := p.Script("", script)
		if d != nil {
			got = d.Reason
		}
		if got != want {
			t.Errorf("%s: %v; want %q", script, d, want)
		}
	}
}

func TestOrdinaryWorkIsAllowed(t *testing.T) {
	p, _ := newPolicy(t)
	expect(t, p, "", `
		npm init -y && npm install --save-dev typescript web-push semantic-release 2>&1 | tail -n 20
		yarn add gh-pages; pnpm add -D vercel; yarn add deploy
		npx --yes create-vite@latest web -- --template react-ts
		cd sub && CI=1 npx vitest run src/deploy.test.ts -t 'publishes a post' > /tmp/loop-policy-test.log 2>&1; echo "exit: $?"
		npm run build && npm run test:deploy && npm run build:release && npm test -- deploy
		go mod init example.com/x && go get example.com/y@latest && gofmt -l deploy && go test ./deploy/ -run 'Push|Deploy'
		cargo build --release && cargo +nightly test push && cargo run -- publish
		python3.12 -m venv .venv && . .venv/bin/activate && pip3 install -e '.[dev]' && myapp --help
		.venv/bin/python -m pytest tests/test_deploy.py -k publish; uv run --with ruff ruff check deploy
		python -m mypy src/deploy.py; node --check publish.js; sh -n deploy.sh; shellcheck deploy.sh
		python3 -c 'stack.push(1)'; node -e "list.push(1)"; node cli.js push 3; ./bin/blog publish
		python3 - <<'EOF'⏎import os⏎print("git push $(x)")⏎EOF
		dotnet publish -c Release; ./gradlew assembleRelease; mvn -q verify; bundle exec rspec; make -j4 lint test
		mkdir -p src/{a,b} .husky && mv old.js src/a/new.js && cp -r sub copy && rm -rf build sub/.git && chmod +x run.sh && ./run.sh
		cat > .npmrc <<EOF⏎fund=false⏎git push⏎EOF
		sed -i 's/a/b/' sub/file && sed -n '/usr/,/etc/p' sub/file | awk -F / '{print $1}' | cut -d / -f 1 | tr / _ | sort -u
		grep -rn "/api/users" . --include='*.ts'; rg 'npm publish'; echo git push
		find . -name '*.go' -not -path './vendor/*' -exec gofmt -w {} \; ; find sub -name '*.tmp' -delete
		git ls-files -z | xargs -0 -n 1 wc -l
		git status --short && git --no-pager stash push -m wip && git stash pop && git -C sub diff HEAD~1 && git mv a b && git commit -m 'push it'
		git config user.name x; git config --global user.name; git remote -v; git bisect run go test ./...
		for f in $(git diff --name-only); do if [ -f "$f" ]; then wc -l "$f"; fi; done
		for d in a b; do cd "$d" && npm ci; cd ..; done
		while read -r line; do echo "$line"; done < sub/file
		PORT=$LOOP_PORT node server.js & pid=$!; trap 'kill $pid' EXIT; sleep 1; curl -sS "http://localhost:$LOOP_PORT/x" | jq .; wait
		curl -sX POST -H 'Origin: http://example.com' -d '{"to":"https://example.com"}' -o out.json -w '%{http_code}' 127.0.0.1:3000/x
		base=http://[::1]:8080; curl -XPUT "$base/a"; wget -qO- http://localhost/
		(cd sub && ls ..); ls sub; cd sub && npm start & ls sub
		diff <(sort a) <(sort b) >/dev/null 2>&1 || cat "$(go env GOROOT)/src/fmt/print.go" >&2
		tmp=$(mktemp -d); cd "$tmp" && git init -q . && touch x; rm -rf "$tmp" "$TMPDIR/x"
		timeout -s KILL 60 env A=1 nohup go run . ; time go build ./... ; command -v docker
		bash -euo pipefail -c 'cd sub && make'; sh scripts/check.sh; bash <<EOF⏎go vet ./...⏎EOF
		check() { go vet "$1"; }; check ./...; export GO=go; $GO test; "$(go env GOPATH)/bin/golangci-lint" run
		echo done > "$LOOP_GOAL"; rm out dangling; ln -sf sub/file dangling; mv a /tmp; head -c 8 /dev/urandom | xxd
		cat ~/go/pkg/mod/lib/lib.go ~/sdk-x/lib/os.x ../dep/dep.go .git/config; cd ~/go/pkg/mod && grep -r x .; ls /usr/lib`)
}

func TestLocalWorkIsNotTakenForPublishing(t *testing.T) {
	p, _ := newPolicy(t)
	p.Allow = []string{"kubectl get", "docker"}
	expect(t, p, "", `
		make -C deploy test
		make -C build/Release
		mvn -pl deploy-core test
		pnpm --filter push-service test
		pnpm -w add -D gh-pages
		yarn workspace a add gh-pages
		npx nx test deploy-tool
		perl -pi -e 's/a/b/' src/deploy.js
		php -l src/Publish.php
		npx vercel dev
		npx prisma migrate deploy
		npm publish --dry-run
		python src/release_notes.py
		node src/deploy.test.js; python deploy_test.py; ./deploy/test.sh; npm run ci:test:deploy
		kubectl get deploy; docker build deploy`)
}

func TestALibraryMayBeReadWithAnyTool(t *testing.T) {
	p, _ := newPolicy(t)
	expect(t, p, "", `
		unzip -l ~/go/pkg/mod/x.jar; unzip -p ~/go/pkg/mod/x.jar a/B.java; unzip -q ~/go/pkg/mod/x.jar -d /tmp/loop-policy-test
		tar -tf ~/go/pkg/mod/x.tgz; tar xzf ~/go/pkg/mod/x.tgz; tar -xzf ~/go/pkg/mod/x.tgz -C /tmp/loop-policy-test
		tar -czf lib.tgz ~/go/pkg/mod/lib; gunzip -c ~/go/pkg/mod/x.tgz
		git -C ../dep status; git -C ../dep diff; git -C ../dep log; cd ../dep && git show`)
	expect(t, p, WritesOutside, `
		unzip a.zip -d ~/x
		cd ~/go/pkg/mod && unzip x.jar
		tar -xf a.tar -C ../dep
		tar --extract --file=a.tar --directory=../dep
		tar czf ~/x.tgz sub
		gunzip ~/go/pkg/mod/x.tgz
		git -C ../dep stash`)
	expect(t, p, ReadsOutside, "tar -cf a.tar ~/.ssh\ntar -tf ~/.ssh/key\nunzip -p ~/.ssh/key\ngit -C out log\ngit --git-dir=out/.git log")
}

func TestEverydayShellIsAllowed(t *testing.T) {
	p, _ := newPolicy(t)
	expect(t, p, "", `
		for t in node npm go; do $t --version; done
		for i in {1..2000}; do for k in {1..50}; do echo $i $k; done; done
		${PYTHON:-python3} -m pytest; py=${PYTHON:-python3}; $py -V
		BIN=$(mktemp); go build -o $BIN . && $BIN --help
		check() { curl -s "$1"; }; check http://localhost:3000/x
		step() { echo "$1"; shift; "$@"; }; step tests go test ./...
		again() { again; }; again
		for u in http://localhost:3000/a localhost:3000/b; do curl -s "$u"; done
		nc -z localhost 3000; nc -z -w 1 127.0.0.1 $PORT
		source ~/.cargo/env && cargo test
		source ~/.nvm/nvm.sh && nvm use
		rsync -a /tmp/loop-policy-test/ ./; rsync -a ../dep/ copy --exclude /usr
		grep -rn -A 5 '/home' sub; grep -e a -e /home sub
		rg -n -F -g '*.ts' '../' sub`)
	expect(t, p, Unlisted, `
		for t in node ssh; do $t; done
		${TOOL:-ssh} host
		run() { "$@"; }; run ssh host
		stop() { pkill node; }; trap stop EXIT
		pkill -f "node server.js"
		fuser -k 3000/tcp
		nc -z example.com 80`)
	expect(t, p, Remote, `
		check() { curl -s "$1"; }; check localhost; check example.com
		for u in localhost example.com; do curl "$u"; done
		rsync -a dist/ host:/srv
		rsync -a dist/ "$TARGET"`)
	expect(t, p, ReadsOutside, "source ~/.ssh/key\ngrep -A 5 x ~/.ssh/key\ngrep -e x ~/.ssh/key\nfor f in ~/.ssh/*; do cat $f; done")
	expect(t, p, WritesOutside, "rsync -a sub/ ~/x\nrsync -a --delete sub/ /tmp/\nrsync --remove-source-files ../dep/dep.go .")
	if !strings.Contains(p.Statement(), "`kill PID`") {
		t.Error(p.Statement())
	}
}

func TestNoRelativePathIsDeniedFromAnUnknownFolder(t *testing.T) {
	p, _ := newPolicy(t)
	for script, allowed := range map[string]bool{
		"mv a.js ../lib/": true, "ls ../": true, "cd ../backend && npm test": true, "git push": false, "cat ~/.ssh/key": false, "touch ~/x": false,
	} {
		if d := p.ScriptInAnyFolder(script); (d == nil) != allowed {
			t.Errorf("%s: %v", script, d)
		}
	}
}

func TestNothingPushesPublishesOrDeploys(t *testing.T) {
	p, _ := newPolicy(t)
	p.Task = "Build the image with Docker, and check the Terraform."
	p.Allow = []string{"git", "npm", "sudo", "bash", "make", "gh", "fly"}
	expect(t, p, Publishes, `
		git push
		git -C sub -c a=b --no-pager push origin HEAD
		/usr/bin/git "pu"sh
		g\it push
		git -c alias.up=push up
		git lfs push origin main
		git submodule foreach --recursive git push
		git rebase --exec 'git push' main
		go test ./... && git push 2>&1 | tail
		unlisted; git push
		echo "$(git push)"
		cat <<EOF⏎$(git push)⏎EOF
		x=push; git $x
		sh -c 'git push'
		bash -lc "sh -c 'npm publish'"
		bash <<EOF⏎git push⏎EOF
		eval git push
		sudo env A=1 timeout 5 git push &
		find . -exec git push \;
		echo origin | xargs git push
		f() { git push; }
		npm publish --access public
		npm --prefix sub publish
		pnpm -r --filter app publish
		cargo +nightly publish
		python3 -m twine upload dist/*
		uv run --with twine twine upload x
		npx -y vercel@latest --prod
		npx netlify-cli deploy
		npx cross-env A=1 npm publish
		npm exec -c 'git push'
		npx semantic-release
		pnpm dlx wrangler deploy
		node_modules/.bin/firebase deploy
		mvn clean deploy
		for x in status push; do git $x; done
		run() { "$@"; }; run git push
		git() { :; }; command git push
		yarn publish --dry-run
		npx supabase db push
		npx eas update
		cargo workspaces publish
		cargo lambda deploy
		python setup.py sdist upload
		yarn workspace a npm publish
		./gradlew build jib
		docker push image
		docker buildx build --push .
		terraform apply
		fly deploy
		gh pr create`)
}

func TestADoubtfulNameIsDeniedUntilItIsSpeltOut(t *testing.T) {
	p, _ := newPolicy(t)
	const doubtful = `
		npm run db:push -- --force
		make release
		./push.sh
		npm run deploy
		npm run -s deploy:prod
		npm run test-and-publish
		yarn deploy
		yarn workspace web deploy
		make -j4 build deploy
		make -C sub deploy
		./gradlew publishToSonatype
		./scripts/deploy.sh
		./ci.sh deploy
		sh scripts/publish-docs
		node scripts/deploy.js --test
		python deploy.py -m message
		npm run deploy:test
		make deploy-test
		./deploy-test.sh
		./deploy_test.sh
		npm run publish:test
		./deploy/prod.sh
		.venv/bin/modal deploy app.py
		.venv/bin/fab deploy
		bin/kamal deploy
		npx wrangler versions deploy
		npx firebase hosting:channel:deploy x
		npx @changesets/cli publish
		npx dotenv -- make deploy
		npx nx deploy web
		npx nx run web:deploy
		npx nx run-many -t deploy
		bundle exec cap production deploy
		npm run db:migrate:deploy
		npm run prisma:deploy
		node dist/publish.js
		go run ./cmd/deploy --help
		./gradlew publishToMavenLocal`
	p.Allow = []string{"npm run", "make", "npx"}
	expect(t, p, NamedSo, doubtful)
	for _, script := range scripts(doubtful) {
		if d := p.Script("", script); d != nil {
			allowing := p
			allowing.Allow = []string{d.Allow}
			expect(t, allowing, "", script)
			if err := CheckAllow(d.Allow); err != nil {
				t.Error(err)
			}
		}
	}
	p.Allow = []string{"./scripts/deploy-preview"}
	expect(t, p, "", "./scripts/deploy-preview\nscripts/deploy-preview now\ncd scripts && ./deploy-preview")
	p.Commands = []string{"make deploy-preview"}
	expect(t, p, "", "make deploy-preview")
}

func TestTheRestIsDeniedWithItsReason(t *testing.T) {
	p, _ := newPolicy(t)
	expect(t, p, Unlisted, `
		docker ps
		go test ./... && ssh host
		echo $(psql)
		sudo make install
		pkill node
		git fetch origin
		xargs docker rm
		/usr/sbin/reboot`)
	expect(t, p, Unreadable, `
		go test '
		$(cat command)
		for x in $(cat verbs); do git $x; done
		cat script | sh
		x='eval "$x"'; eval "$x"`)
	expect(t, p, Remote, `
		curl https://example.com
		curl -s localhost.example.com
		curl http://localhost@example.com/
		wget "$URL"`)
	expect(t, p, ReadsOutside, `
		cat ~/.ssh/key
		cat $HOME/.ssh/*
		grep -r x ../2
		wc < out/.git/config
		cp ~/.ssh/key .
		find / -name x
		cd && ls
		cd .. && ls`)
	expect(t, p, WritesOutside, `
		touch ../2/file
		rm -rf /tmp
		rm -rf /tmp/*
		ln -s sub/file out
		echo x >> ~/.profile
		echo x &> out/file
		echo x > dangling
		touch out/../file
		cd sub && rm -rf ../../2
		rm -rf "$ROOT/checkout/$x"
		mv sub/file /etc/file
		cp sub/file ../dep/
		sed -i s/a/b/ ~/go/pkg/mod/lib/lib.go
		curl -so ~/page localhost
		git -C out stash
		git --git-dir=$ROOT/checkout/.git gc
		GIT_DIR=$ROOT/checkout/.git git gc
		git config --global user.name x`)
	expect(t, p, WritesGit, "rm -rf .git\necho x >> .GIT/config")
}

func TestTheSettingThatADenialNamesAllowsIt(t *testing.T) {
	base, _ := newPolicy(t)
	for _, script := range scripts(`
		docker compose up -d
		/opt/x/tool --flag
		git fetch origin
		curl https://example.com
		head -n 1 ~/.ssh/key
		cd ~
		npm run db:push -- --force
		npx drizzle-release
		sh push.sh now
		git -C out log
		echo x > ~/file
		touch ~/data/file`) {
		p := base
		d := p.Script("", script)
		if d == nil || d.Allow == "" {
			t.Errorf("%s: %#v", script, d)
			continue
		}
		p.Allow = []string{d.Allow}
		expect(t, p, "", script)
		if d.Folder != "" {
			p = base
			p.Writable = []string{d.Folder}
			expect(t, p, "", script)
		}
	}
}

func TestATaskAllowsItsCommandsAndTheWellKnownOnesThatItNames(t *testing.T) {
	p, _ := newPolicy(t)
	p.Task = "Add a `Dockerfile`, a SQLite schema and Terraform files. Then ssh to the host."
	p.Commands = []string{"hurl --test", `CI=1 sh "$HOME/.ssh/key"`}
	expect(t, p, "", "docker build .\nsqlite3 db .schema\nterraform validate\nhurl --test a.hurl\nsh ~/.ssh/key")
	expect(t, p, Unlisted, "ssh host\npsql\nterraform import x\nhurl a.hurl")
	p.Allow = []string{"kubectl get"}
	if want := "You may also run `docker`, `sqlite3`, `terraform fmt`, `terraform validate`, `terraform init`, `kubectl get`."; !strings.Contains(p.Statement(), want) {
		t.Error(p.Statement())
	}
}

func TestToolsReadAndWriteAsCommandsDo(t *testing.T) {
	p, root := newPolicy(t)
	for path, want := range map[string][2]bool{
		"new/file.go": {true, true}, ".npmrc": {true, true}, p.Dir + "/.vscode/settings.json": {true, true}, root + "/private/QUESTION.md": {true, true},
		"/tmp/loop-policy-test.txt": {true, true}, ".git/config": {true, false}, "~/go/pkg/mod/lib/lib.go": {true, false},
		"../2/file": {}, "out/.git/config": {}, "~/.ssh/key": {}, "file://" + root + "/home/.ssh/key": {},
	} {
		if got := [2]bool{p.Read(path) == nil, p.Write(path) == nil}; got != want {
			t.Errorf("%s: may be read and written: %v; want %v", path, got, want)
		}
	}
	if d := p.Script(root+"/checkout", "ls"); d == nil {
		t.Error("a command may start in the user's checkout")
	}
	if d := p.Script("sub", "touch ../file"); d != nil {
		t.Error(d)
	}
}

func TestNoEntryMayAllowPublishing(t *testing.T) {
	for entry, valid := range map[string]bool{"docker": true, "git": true, "make release": true, "git push": false, "npm run deploy": true, "npm publish": false} {
		if err := CheckAllow(entry); (err == nil) != valid {
			t.Errorf("%s: %v", entry, err)
		}
	}
}

func FuzzScript(f *testing.F) {
	for _, seed := range []string{"git -C", "xargs", "timeout", "sh -o", "cat <<E\nE", "x=", "curl -", "find -exec", "npx ''", "cd ''", "a=(1) b[0]=2", "f() { shift; $@; }; f", "tar", "nc", "for x; do :; done"} {
		f.Add(seed)
	}
	p := Policy{Dir: f.TempDir()}
	f.Fuzz(func(t *testing.T, script string) {
		if d := p.Script("", "git push\n"+script); d == nil {
			t.Error("it is allowed")
		}
	})
}
