TOOLS := $(CURDIR)/.tools
REPORTS := $(CURDIR)/.reports
BENCH ?= .
VERSION ?= $(shell git describe --tags --always --dirty)

# The scenarios build the binary themselves, where go test's cache cannot see its sources.
# Some tests run make, which must not inherit this one's flags.
GOTEST := MAKEFLAGS= MFLAGS= .ci/in-memory go test -count=1 -timeout 75m
REALTEST := JUNIT_REPORTS="$(REPORTS)" LOOP_TOOLS="$(TOOLS)" $(GOTEST) -tags real

# The compiler and the linker would otherwise spend much of their time on garbage.
export GOGC ?= 400

# Releases are built without cgo, and so is everything here but what the race detector needs. That also links faster.
export CGO_ENABLED := 0
test-race: export CGO_ENABLED := 1

# The packages whose tests mostly wait for worktrees and go test, and the adapters, which are slow to link.
NOT_QUICK := features|sys/pool|toolchain/testrun|packs/.*|provider/.*|runner/forge.*|remote

# The packages that start goroutines. Attempts and git are left to the scenarios, where they run side by side.
CONCURRENT := ./runner ./ui/tui \
	$(addprefix ./runner/,app/access app/audit app/draft forge harness/... packs/... prompt tool) \
	$(addprefix ./runner/internal/,agent fleet store store/journal sys/proc)

# Landings and worktrees are slow to test, so the race detector gets only those of their tests that do several things at once.
PARTLY_CONCURRENT := -run 'Train|AtOnce' ./runner/internal/landing ./runner/internal/sys/pool

# The packages with tests under the tag "real". Those in the first list also have some that install from the registries.
INSTALLING := ./features ./runner/internal/toolchain/testrun ./runner/internal/sys/pool
REAL := $(INSTALLING) ./runner/forge ./runner/packs/mcp

# Java's short runs gain nothing from its second compiler, a parallel collector or verifying their classes.
QUICK_JAVA := -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote
test-isolated test-installs: export JDK_JAVA_OPTIONS := $(QUICK_JAVA)

# The runner's packages with files that Linux leaves out. A test checks the types of all packages on other systems.
NOT_LINUX := $(addprefix ./runner/,config internal/forgeclient/forgetest internal/sys/disk internal/sys/proc internal/sys/sandbox)

.PHONY: build quick test test-slow test-race test-real test-isolated test-installs real-tools soak bench scenarios lint generate capture release

build: ## bin/loop
	go build -o bin/ ./cmd/loop

quick: ## the unit tests of the core, the specs and the views; many wait for a process, so more run at once than there are cores
	$(GOTEST) -p 4 $$(go list ./... | grep -Ev '/($(NOT_QUICK))$$')

test: | .reports ## needs only Go and git
	JUNIT_REPORTS="$(REPORTS)" TAGS='~@slow' $(GOTEST) -p 3 ./...

test-slow: | .reports ## the scenarios that "test" leaves out; needs only Go and git
	mkdir -p "$(REPORTS)/slow"
	JUNIT_REPORTS="$(REPORTS)/slow" TAGS=@slow $(GOTEST) -run TestFeatures ./features

test-race: ## the concurrent packages, and the scenarios in which most happens at once, with the race detector
	FEATURE='builtin landing limits serve steer trains' $(GOTEST) -race $(CONCURRENT) ./features
	$(GOTEST) -race $(PARTLY_CONCURRENT)

test-real: test-isolated test-installs ## Linux only

test-isolated: real-tools | .reports ## real test runners, the catalogue of cheats, agent programs, Temporal, Gitea and Chromium, cut off from the network
	$(REALTEST) -run Real -skip RealInstalls -exec "'$(CURDIR)/.ci/isolate'" $(REAL)

test-installs: real-tools | .reports ## projects that install from the package registries
	$(REALTEST) -run RealInstalls $(INSTALLING)

real-tools:
	.ci/install real
	go mod download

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
