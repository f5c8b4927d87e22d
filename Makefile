PREFIX  ?= /usr/local
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --match 'v*' 2>/dev/null))
# TESTFLAGS go to go test, such as -race. BENCH picks comparisons by name.
TESTFLAGS ?=
BENCH     ?= .

MODULE   := github.com/mcpkit/mcpkit
EXE      := $(shell go env GOEXE)
SERVERS  := $(patsubst servers/%/main.go,bin/mcp-%$(EXE),$(wildcard servers/*/main.go))
BINARIES := $(SERVERS) bin/mcpkit$(EXE)
BUILD    := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X $(MODULE)/pkg/version.release=$(VERSION)'

LINT_VERSION := v2.15.0
TOOLS        := $(or $(MCPKIT_TOOLS),$(HOME)/.cache/mcpkit-dev)
LINT         := $(TOOLS)/golangci-lint-$(LINT_VERSION)/golangci-lint$(EXE)

.PHONY: build test lint catalog install bench clean help FORCE

build: $(BINARIES) ## Build the servers and mcpkit into bin/

bin/mcp-%$(EXE): FORCE
	@$(BUILD) -o $@ ./servers/$*

bin/mcpkit$(EXE): FORCE
	@$(BUILD) -o $@ ./cmd/mcpkit

test: ## Run the tests; needs only Go
	go test -trimpath -count=1 $(TESTFLAGS) ./...

lint: $(LINT) ## Run go vet and golangci-lint, and check formatting and go.mod
	go vet ./...
	$(LINT) run ./...
	go mod tidy -diff

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

catalog: $(SERVERS) ## Regenerate catalog.yaml and each server's reference
	@go run -trimpath ./internal/cmd/generate

install: build ## Copy the binaries to PREFIX/bin
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(BINARIES) '$(DESTDIR)$(PREFIX)/bin'

bench: ## Compare speed with the peers; needs Linux and Node 24 or later
	@test/tools/install.sh '$(TOOLS)' peers
	@MCPKIT_TOOLS='$(TOOLS)' test/bench/run.sh '$(BENCH)'

clean: ## Remove what was built
	rm -rf bin dist

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
