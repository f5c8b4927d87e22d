PREFIX  ?= /usr/local
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --match 'v*' 2>/dev/null))
# TESTFLAGS go to go test, such as -race. BENCH picks comparisons by name.
TESTFLAGS ?=
BENCH     ?= .
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

MODULE   := github.com/mcpkit/mcpkit
EXE      := $(shell GOOS= go env GOEXE)
SERVERS  := $(patsubst servers/%/main.go,bin/mcp-%$(EXE),$(wildcard servers/*/main.go))
BINARIES := $(SERVERS) bin/mcpkit$(EXE)
LDFLAGS  := -s -w -X $(MODULE)/pkg/version.release=$(VERSION)
BUILD    := CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)'
SLOWTEST  = MCPKIT_TOOLS='$(TOOLS)' go test -trimpath -count=1 -tags slow -timeout 30m $(TESTFLAGS)

LINT_VERSION := v2.16.0
TOOLS        := $(or $(MCPKIT_TOOLS),$(HOME)/.cache/mcpkit-dev)
LINT         := $(TOOLS)/golangci-lint-$(LINT_VERSION)/golangci-lint$(EXE)

.PHONY: build test lint catalog install dist bench test-outside test-dist test-wine test-soak test-live clean help FORCE

build: $(BINARIES) ## Build the servers and mcpkit into bin/

bin/mcp-%$(EXE): FORCE
	@$(BUILD) -o $@ ./servers/$*

bin/mcpkit$(EXE): FORCE
	@$(BUILD) -o $@ ./cmd/mcpkit

test: ## Run the tests; needs only Go
	go test -trimpath -count=1 $(TESTFLAGS) ./...

lint: $(LINT) ## Run go vet and golangci-lint, also for another GOOS, and check formatting and go.mod
	go vet -trimpath -tags slow ./...
	GOFLAGS=-trimpath $(LINT) run ./...
	go mod tidy -diff

$(LINT):
	GOOS= GOARCH= GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

catalog: $(SERVERS) ## Regenerate catalog.yaml and each server's reference
	@go run -trimpath ./internal/cmd/generate

install: build ## Copy the binaries to PREFIX/bin
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(BINARIES) '$(DESTDIR)$(PREFIX)/bin'

dist: $(SERVERS) ## Build archives and MCPB bundles for PLATFORMS into dist/
	rm -rf dist
	go run -trimpath ./internal/cmd/dist -ldflags '$(LDFLAGS)' $(PLATFORMS)

test-outside: ## Check with the conformance suite, other clients and nginx; needs Node 26
	@test/tools/install.sh '$(TOOLS)' clients
	$(SLOWTEST) ./test/outside

test-dist: dist ## Check the archives, the bundles and each way to install; needs Node 26
	@test/tools/install.sh '$(TOOLS)' mcpb
	$(SLOWTEST) ./test/dist

test-wine: ## Run the Windows binaries; needs Wine and MinGW
	@test/wine/prefix.sh '$(TOOLS)/wine'
	$(SLOWTEST) ./test/wine

test-soak: ## Make 100,000 mixed calls of each server and look for growth; needs Linux
	$(SLOWTEST) -v ./test/soak

test-live: ## Call the real weather services; needs a network
	MCPKIT_LIVE=1 go test -trimpath -count=1 -run '^TestLive' ./servers/weather/...

bench: ## Compare speed with the peers; needs Linux and Node 26
	@test/tools/install.sh '$(TOOLS)' peers
	@MCPKIT_TOOLS='$(TOOLS)' test/bench/run.sh '$(BENCH)'

clean: ## Remove what was built
	rm -rf bin dist

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
