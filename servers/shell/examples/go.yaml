# A Go project: mcp-shell --policy go.yaml ~/project
# Tests are arbitrary code. They may read the project, but not change it or use the network.
# The build cache is private to this project and kept between runs, so only the first build is slow.
allow: [go build, go test, go vet, go list, go doc, go version]
# Modules come from your own cache, so run `go mod download` yourself first.
read_only_dirs: [~/go/pkg/mod]
env: [GOMODCACHE=~/go/pkg/mod, GOPROXY=off]
commands:
  - command: gofmt
    flags: [-d, -l, -s]
tools:
  - name: run_test
    description: Run the Go tests whose names match.
    run: go test -run {name} {package}
    timeout: 10m
    parameters:
      - {name: name, type: string, description: A regular expression for test names}
      - {name: package, type: string, description: The packages to test, default: ./..., pattern: '\.(/[\w.-]+)*'}
