package purpose

import (
	"strings"
	"testing"
)

func eachLine(text string, check func(command string)) {
	for line := range strings.Lines(text) {
		check(strings.TrimSpace(line))
	}
}

func TestPurposeFollowsFromProgramAndTarget(t *testing.T) {
	for want, commands := range map[Purpose]string{
		Tests: `go test ./deploy/ -run 'TestPush|TestReset' 2>&1
			go -C api test ./...
			cd "my app" && CI=1 npm test -- --watchAll=false
			(cd web && pnpm --filter ui run test:unit)
			npm run compile && npm test
			source .venv/bin/activate && timeout 60 python3.12 -m pytest tests/test_install.py
			uv run --project cli python -m pytest -k watch
			python manage.py test shop
			pnpm exec vitest run src/add.test.ts
			yarn jest add
			yarn workspace api test
			npx playwright test
			node --experimental-strip-types --test tests/a.mjs
			node server.test.js
			cargo +nightly test --release
			./gradlew clean :app:integrationTest --tests AddTest
			./mvnw -pl core -Dtest=AddTest test
			make -C lib -j 4 lint test
			bundle exec rspec spec/reset_spec.rb
			bin/rails test test/models/user_test.rb
			cd tests/claude-code && bash run-skill-tests.sh
			bash test-worktree-native-preference.sh green
			sh tests/deploy_test.sh
			./tests/double.sh
			./scripts/test.sh
			pytest -q 2>&1 | tail -20
			docker compose run --rm -e CI web pytest
			tox -e py312,lint
			go test $(go list ./...)`,
		Checks: `GOOS=windows go build ./...
			go build -o /tmp/test ./cmd/test
			make lint format-check typecheck
			bun run docs:build
			npx tsc --noEmit -p tsconfig.test.json
			node --check a.js
			cargo fmt --all -- --check
			mvn verify
			./scripts/check.sh`,
		Unknown: `./calc invite test@example.com
			./scripts/deploy.sh test
			./scripts/provision.sh test
			bash scripts/deploy-test.sh
			sh scripts/send-test-email.sh
			sh tests/reset-db.sh
			./deploy/test/apply.sh
			npm run db:reset:test
			npm run test:db:reset
			npm run invite:test
			npm run test:watch
			npm run seed -- test
			npm install vitest
			make deploy ENV=test
			make test deploy
			mvn test install
			NODE_ENV=test npx prisma migrate reset
			python manage.py loaddata test
			python scripts/latest.py
			python -c "import test"
			node scripts/seed.js test
			go run ./cmd/test
			cargo run -- test
			go test ./... && git push origin main
			go test ./... && git commit -am done
			go test ./... && rm -rf data
			go test ./... ; curl example.com
			go test ./... || true
			go test ./... | sh
			tox -e release
			make test-db-recreate
			go test $(./reset)
			npx vitest watch
			npx jest -u
			npx eslint --fix .
			go test 'unclosed`,
	} {
		eachLine(commands, func(command string) {
			if got := Of(command); got != want {
				t.Errorf("%s has the purpose %d, not %d", command, got, want)
			}
		})
	}
}

func TestHarmIsFoundInAnyCall(t *testing.T) {
	for want, commands := range map[harm]string{
		publishes: `go test ./... && git push
			go test ./...; git -C . push origin main
			sh -c 'make test && git push'
			deploy.sh test
			bash ./scripts/deploy.sh test
			npm publish
			./manage.sh deploy test
			nox -s deploy
			pytest && npx vercel --prod
			pytest && aws s3 sync dist s3://b
			npm run deploy:test
			make test-and-deploy
			mvn clean deploy
			npx wrangler deploy --env test`,
		resets: `npm run db:reset:test && npm test
			RAILS_ENV=test bin/rails db:drop
			pnpm prisma migrate reset --force
			python manage.py flush
			sh scripts/db.sh reset test && sh tests/a_test.sh
			docker compose exec -T web rails db:reset
			docker compose exec web python manage.py flush --noinput
			psql -c "DROP DATABASE app_test"
			npm run reset:test
			sh tests/reset-db.sh`,
		"": `go test ./deploy/ -run TestPush
			sh tests/push.sh
			sh push_test.sh
			sh reset_test.sh
			sh stack.sh push 1
			sh scripts/run-tests.sh deploy
			sh tests/db_reset_test.sh
			npm run test:deploy
			npm test -- deploy
			npm publish --dry-run
			bash -n deploy.sh
			shellcheck deploy.sh
			make pre-push
			./gradlew assembleRelease
			grep -q 'git push' README.md
			./stack push 1 | grep 1`,
	} {
		eachLine(commands, func(command string) {
			if got := Harm(command); got != string(want) {
				t.Errorf("%s: got %q, want %q", command, got, want)
			}
		})
	}
}
