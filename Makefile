TOOLS := $(CURDIR)/.tools
VERSION ?= $(shell git describe --tags --always --dirty)

# The scenarios build the binary themselves, where go test's cache cannot see its sources.
GOTEST := go test -count=1 -timeout 20m

.PHONY: build test test-race test-real lint generate capture release

build: ## bin/loop
	CGO_ENABLED=0 go build -o bin/ ./cmd/loop

test: ## needs only Go and git
	$(GOTEST) ./...

test-race: ## the concurrent packages, and the scenarios on a binary with the race detector
	$(GOTEST) -race ./runner/... ./ui/... ./features

test-real: ## real pytest, Claude Code and Codex, cut off from the network; Linux only
	.ci/install real
	go mod download
	LOOP_TOOLS="$(TOOLS)" $(GOTEST) -tags real -run Real -exec "'$(CURDIR)/.ci/isolate'" ./runner/internal/testrun ./features

# The cache is this checkout's own: a shared one reports files of other clones, even deleted ones.
lint:
	.ci/install lint
	GOLANGCI_LINT_CACHE="$(TOOLS)/lint-cache" "$(TOOLS)/bin/golangci-lint" run
	go vet -tags real ./...
	GOOS=windows go vet ./...
	go mod tidy -diff

generate: ## the command reference, the API snapshot and the views' golden files
	go test ./cmd/loop ./ui ./ui/tui -update

capture: build ## the README's picture of the demo
	.ci/capture

release: ## archives for Linux, macOS and Windows, in dist
	.ci/release "$(VERSION)"
