TOOLS := $(CURDIR)/.tools
REPORTS := $(CURDIR)/.reports
BENCH ?= .
VERSION ?= $(shell git describe --tags --always --dirty)

# The scenarios build the binary themselves, where go test's cache cannot see its sources.
GOTEST := go test -count=1 -timeout 30m

# The packages that start goroutines, or are called from several.
CONCURRENT := ./runner ./runner/app/draft ./runner/forge ./runner/harness/... ./runner/packs/... ./runner/prompt ./runner/tool ./runner/app/access ./ui/tui $(addprefix ./runner/internal/,agent attempt store store/journal sys/git sys/pool sys/proc)

# The runner's packages with files that Linux leaves out. A test checks the types of all packages on other systems.
NOT_LINUX := $(addprefix ./runner/,config internal/forgeclient/forgetest internal/sys/disk internal/sys/proc internal/sys/sandbox)

.PHONY: build test test-race test-real soak bench scenarios lint generate capture release

build: ## bin/loop
	CGO_ENABLED=0 go build -o bin/ ./cmd/loop

test: | .reports ## needs only Go and git
	JUNIT_REPORTS="$(REPORTS)" $(GOTEST) ./...

test-race: ## the concurrent packages, and the scenarios in which most happens at once, with the race detector
	FEATURE='builtin landing limits serve steer' $(GOTEST) -race $(CONCURRENT) ./features

test-real: | .reports ## real test runners, the catalogue of cheats, agent programs, Temporal, Gitea and Chromium, cut off from the network; then installs from the registries; Linux only
	.ci/install real
	go mod download
	JUNIT_REPORTS="$(REPORTS)" LOOP_TOOLS="$(TOOLS)" $(GOTEST) -tags real -run Real -skip RealInstalls -exec "'$(CURDIR)/.ci/isolate'" ./runner/internal/toolchain/testrun ./runner/internal/sys/pool ./runner/forge ./runner/packs/mcp ./features
	JUNIT_REPORTS="$(REPORTS)" LOOP_TOOLS="$(TOOLS)" $(GOTEST) -tags real -run RealInstalls ./runner/internal/toolchain/testrun ./runner/internal/sys/pool ./features

soak: ## 500 tasks under random kills, conflicts and rate limits; Linux only
	go test -count=1 -timeout 60m -v -tags soak -run Soak ./features

bench: ## the figures of docs/performance.md; BENCH=Plan runs some; Linux only
	.ci/install bench
	PATH="$(TOOLS)/bin:$$PATH" go test -timeout 90m -tags bench -run '^$$' -bench '$(BENCH)' -benchtime 1x ./features/bench

.reports: # godog's JUnit files
	mkdir -p $@

scenarios: ## every scenario of loop's own testing plan is implemented
	go run ./cmd/loop scenarios docs/specs/loop --check

# The cache is this checkout's own: a shared one reports files of other clones, even deleted ones.
lint:
	.ci/install lint
	GOLANGCI_LINT_CACHE="$(TOOLS)/lint-cache" "$(TOOLS)/bin/golangci-lint" run
	go vet -tags real,faults,soak,bench,systems ./...
	go test -count=1 -tags systems -run OtherSystems ./cmd/loop
	GOOS=windows go vet $(NOT_LINUX)
	go mod tidy -diff

generate: ## the command reference, the API snapshot and the views' golden files
	go test ./cmd/loop ./ui ./ui/tui -update

capture: build ## the README's picture of the demo
	.ci/capture

release: ## archives for Linux, macOS and Windows, in dist
	.ci/release "$(VERSION)"
