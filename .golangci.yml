version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # Writes to a terminal or a buffer. A file that is written checks its Close.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        # "real" is the plain name of a path with its links resolved.
        - name: redefines-builtin-id
          disabled: true
  exclusions:
    rules:
      - linters: [errcheck]
        source: 'defer .*\.Close\(\)'

formatters:
  enable:
    - gofumpt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/mcpkit/mcpkit]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  build-tags: [slow]
  allow-parallel-runners: true
