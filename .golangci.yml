version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - exhaustive
    - funlen
    - gocognit
    - gocritic
    - lll
    - mnd
    - nakedret
    - nestif
    - nilerr
    - predeclared
    - unconvert
    - unparam
    - wastedassign
  settings:
    exhaustive:
      # A switch under the comment //exhaustive:enforce must name every value of its enum.
      explicit-exhaustive-switch: true
    funlen:
      lines: 60
      statements: 45
    gocognit:
      min-complexity: 25
    lll:
      line-length: 120
      tab-width: 4
    mnd:
      checks: [argument, assign, case, condition, operation, return]
      ignored-numbers: ["2"]
    nakedret:
      max-func-lines: 0
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A test's length follows its cases, and its numbers are those cases.
      - path: _test\.go
        linters: [funlen, gocognit, mnd, nestif]
      # The rules of the game and the bots are where tuning values stand.
      - path-except: ^(sim|replay/scenario/internal/(bot|site))/[^/]+\.go$
        linters: [mnd]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
