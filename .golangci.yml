version: "2"

run:
  build-tags: [real, faults, soak, bench, systems]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/loop/loop]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - thelper
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], text: given the time, path-except: '^runner/internal/(schedule|proof)/'}
      - {linters: [forbidigo], text: starts processes, path-except: '^runner/internal/toolchain/'}
      - {linters: [forbidigo], path: '_test\.go$|^runner/internal/toolchain/testrun/'}
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTicker|NewTimer)$', msg: a pure package is given the time}
        - {pattern: '^(exec\.Command(Context)?|os\.StartProcess)$', msg: "proof imports toolchain, so only testrun starts processes"}
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: '${base-path}/features/lint/rules.go'
    gocognit:
      min-complexity: 30
    depguard:
      rules:
        dag:
          list-mode: strict
          files: ["**/dag/*.go", "!$test"]
          allow: [container/heap, errors, fmt, slices, sort, strings, github.com/dominikbraun/graph]
        specs:
          list-mode: lax
          files: ["${base-path}/specs/**"]
          allow: [github.com/loop/loop/dag, github.com/loop/loop/specs]
          deny:
            - {pkg: github.com/loop/loop, desc: "of ours, specs imports only dag"}
            - {pkg: os/exec, desc: specs runs nothing}
        leaves:
          files: ["${base-path}/runner/state/**", "${base-path}/runner/config/**"]
          deny:
            - {pkg: github.com/loop/loop, desc: state and config import nothing of ours}
        schedule:
          list-mode: strict
          files: ["${base-path}/runner/internal/schedule/**", "!$test"]
          allow:
            - cmp$
            - errors$
            - fmt$
            - github.com/loop/loop/dag$
            - github.com/loop/loop/runner/command$
            - github.com/loop/loop/runner/config$
            - github.com/loop/loop/runner/internal/branch/history$
            - github.com/loop/loop/runner/internal/proof$
            - github.com/loop/loop/runner/state$
            - github.com/loop/loop/specs$
            - maps$
            - math$
            - regexp$
            - slices$
            - strings$
            - time$
        proof:
          list-mode: strict
          files: ["${base-path}/runner/internal/proof/**", "!$test"]
          allow:
            - bytes$
            - cmp$
            - crypto/sha256$
            - encoding/hex$
            - errors$
            - fmt$
            - github.com/alecthomas/chroma/v2
            - github.com/bmatcuk/doublestar/v4$
            - github.com/loop/loop/runner/internal/proof/
            - github.com/loop/loop/runner/internal/sys/shell$
            - github.com/loop/loop/runner/internal/toolchain$
            - github.com/loop/loop/runner/internal/toolchain/results$
            - github.com/loop/loop/runner/internal/toolchain/runners$
            - github.com/loop/loop/runner/internal/toolchain/syntax$
            - github.com/loop/loop/runner/state$
            - github.com/loop/loop/specs$
            - github.com/sergi/go-diff/diffmatchpatch$
            - go/ast$
            - go/parser$
            - go/token$
            - go/types$
            - maps$
            - path$
            - regexp$
            - slices$
            - strconv$
            - strings$
            - sync$
            - time$
            - unicode/utf8$
        toolchain:
          files: ["${base-path}/runner/internal/toolchain/**", "!${base-path}/runner/internal/toolchain/testrun/**", "!$test"]
          deny:
            - {pkg: github.com/loop/loop/runner/internal/sys/proc, desc: "proof imports toolchain, so only testrun starts processes"}
            - {pkg: github.com/loop/loop/runner/internal/sys/git, desc: "proof imports toolchain, so it is given a tree to read"}
        subpackages:
          files: ["${base-path}/runner/*/**"]
          deny:
            - {pkg: github.com/loop/loop/runner$, desc: "runner imports its subpackages, and none of them imports runner"}
        core:
          files: ["${base-path}/runner/**", "!${base-path}/runner/packs/**", "!${base-path}/runner/harness/provider/**", "!$test"]
          deny:
            - {pkg: github.com/loop/loop/runner/packs, desc: cmd/loop hands packs in}
            - {pkg: github.com/loop/loop/runner/harness/provider, desc: cmd/loop hands providers in}
            - {pkg: github.com/loop/loop/runner/remote, desc: cmd/loop hands remote in}
        adapters:
          files: ["$all", "!${base-path}/cmd/loop/**", "!$test"]
          deny:
            - {pkg: github.com/loop/loop/runner/forge/github, desc: cmd/loop hands a forge's adapter in}
            - {pkg: github.com/loop/loop/runner/forge/gitea, desc: cmd/loop hands a forge's adapter in}
        github:
          files: ["$all", "!${base-path}/runner/forge/github/**"]
          deny:
            - {pkg: github.com/google/go-github, desc: only its adapter knows this SDK}
        gitea:
          files: ["$all", "!${base-path}/runner/forge/gitea/**"]
          deny:
            - {pkg: code.gitea.io/sdk, desc: only its adapter knows this SDK}
        temporal:
          files: ["$all", "!${base-path}/runner/remote/**"]
          deny:
            - {pkg: go.temporal.io, desc: only runner/remote knows this SDK}
        a2a:
          files: ["$all", "!${base-path}/ui/a2a/**"]
          deny:
            - {pkg: github.com/a2aproject, desc: only ui/a2a knows this SDK}
        ui:
          files: ["$all", "!${base-path}/cmd/loop/**", "!${base-path}/ui/**"]
          deny:
            - {pkg: github.com/loop/loop/ui, desc: only cmd/loop imports ui}
        git:
          files: ["$all", "!${base-path}/runner/internal/sys/git/**"]
          deny:
            - {pkg: github.com/go-git, desc: repositories are reached through runner/internal/sys/git}
