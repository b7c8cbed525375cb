version: "2"
linters:
  enable: [depguard, errorlint, nilerr, rowserrcheck, testifylint, unconvert, usestdlibvars]
  settings:
    depguard:
      # Each layer may import itself and those listed before it. Tests may import anything.
      rules:
        spvparse:
          files: ["${base-path}/spvparse/**", "!$test"]
          allow: [$gostd]
        base:
          list-mode: lax
          files:
            - "${base-path}/internal/base/**"
            - "!$test"
          deny: &project
            - pkg: github.com/spvdb/spvdb
              desc: imports point down the table in docs/development.md
          allow:
            - github.com/spvdb/spvdb/internal/base
        vulkan:
          list-mode: lax
          files:
            - "${base-path}/internal/vulkan/**"
            - "!$test"
          deny: *project
          allow:
            - github.com/spvdb/spvdb/spvparse
            - github.com/spvdb/spvdb/internal/base
            - github.com/spvdb/spvdb/internal/vulkan
        shader:
          list-mode: lax
          files:
            - "${base-path}/internal/shader/**"
            - "!$test"
          deny: *project
          allow:
            - github.com/spvdb/spvdb/spvparse
            - github.com/spvdb/spvdb/internal/base
            - github.com/spvdb/spvdb/internal/vulkan
            - github.com/spvdb/spvdb/internal/shader
        gpu:
          list-mode: lax
          files:
            - "${base-path}/internal/gpu/**"
            - "!$test"
          deny: *project
          allow:
            - github.com/spvdb/spvdb/spvparse
            - github.com/spvdb/spvdb/internal/base
            - github.com/spvdb/spvdb/internal/vulkan
            - github.com/spvdb/spvdb/internal/shader
            - github.com/spvdb/spvdb/internal/gpu
        input:
          list-mode: lax
          files:
            - "${base-path}/internal/input/**"
            - "!$test"
          deny: *project
          allow:
            - github.com/spvdb/spvdb/spvparse
            - github.com/spvdb/spvdb/internal/base
            - github.com/spvdb/spvdb/internal/vulkan
            - github.com/spvdb/spvdb/internal/shader
            - github.com/spvdb/spvdb/internal/input
        policy:
          list-mode: lax
          files:
            - "${base-path}/internal/policy/**"
            - "!$test"
          deny: *project
          allow:
            - github.com/spvdb/spvdb/spvparse
            - github.com/spvdb/spvdb/internal/base
            - github.com/spvdb/spvdb/internal/vulkan
            - github.com/spvdb/spvdb/internal/shader
            - github.com/spvdb/spvdb/internal/input
            - github.com/spvdb/spvdb/internal/policy
        verdict:
          list-mode: lax
          files:
            - "${base-path}/internal/verdict/**"
            - "!$test"
          deny: *project
          allow:
            - github.com/spvdb/spvdb/spvparse
            - github.com/spvdb/spvdb/internal/base
            - github.com/spvdb/spvdb/internal/vulkan
            - github.com/spvdb/spvdb/internal/shader
            - github.com/spvdb/spvdb/internal/input
            - github.com/spvdb/spvdb/internal/policy
            - github.com/spvdb/spvdb/internal/verdict
        db:
          list-mode: lax
          files:
            - "${base-path}/internal/db/**"
            - "!$test"
          deny: *project
          allow:
            - github.com/spvdb/spvdb/spvparse
            - github.com/spvdb/spvdb/internal/base
            - github.com/spvdb/spvdb/internal/vulkan
            - github.com/spvdb/spvdb/internal/shader
            - github.com/spvdb/spvdb/internal/input
            - github.com/spvdb/spvdb/internal/policy
            - github.com/spvdb/spvdb/internal/verdict
            - github.com/spvdb/spvdb/internal/gpu
            - github.com/spvdb/spvdb/internal/db
        api:
          list-mode: lax
          files:
            - "${base-path}/schema/**"
            - "${base-path}/queries/**"
            - "${base-path}/ingest/**"
            - "${base-path}/audit/**"
            - "${base-path}/reflection/**"
            - "!$test"
          deny: *project
          allow:
            - github.com/spvdb/spvdb/spvparse
            - github.com/spvdb/spvdb/internal/base
            - github.com/spvdb/spvdb/internal/vulkan
            - github.com/spvdb/spvdb/internal/shader
            - github.com/spvdb/spvdb/internal/input
            - github.com/spvdb/spvdb/internal/policy
            - github.com/spvdb/spvdb/internal/verdict
            - github.com/spvdb/spvdb/internal/gpu
            - github.com/spvdb/spvdb/internal/db
            - github.com/spvdb/spvdb/schema
            - github.com/spvdb/spvdb/queries
            - github.com/spvdb/spvdb/ingest
            - github.com/spvdb/spvdb/audit
            - github.com/spvdb/spvdb/reflection
        app:
          list-mode: lax
          files:
            - "${base-path}/internal/app/**"
            - "!$test"
          deny: *project
          allow:
            - github.com/spvdb/spvdb/spvparse
            - github.com/spvdb/spvdb/internal/base
            - github.com/spvdb/spvdb/internal/vulkan
            - github.com/spvdb/spvdb/internal/shader
            - github.com/spvdb/spvdb/internal/input
            - github.com/spvdb/spvdb/internal/policy
            - github.com/spvdb/spvdb/internal/verdict
            - github.com/spvdb/spvdb/internal/gpu
            - github.com/spvdb/spvdb/internal/db
            - github.com/spvdb/spvdb/schema
            - github.com/spvdb/spvdb/queries
            - github.com/spvdb/spvdb/ingest
            - github.com/spvdb/spvdb/audit
            - github.com/spvdb/spvdb/reflection
            - github.com/spvdb/spvdb/internal/app
        driver:
          list-mode: lax
          files: [$all, "!${base-path}/internal/db/**", "!$test"]
          deny:
            - pkg: modernc.org
              desc: only internal/db knows the SQLite driver
        static:
          list-mode: lax
          files: [$all, "!${base-path}/cmd/spvdb-gpu/**"]
          deny:
            - pkg: github.com/ebitengine/purego
              desc: it would make spvdb a dynamic program
        libraries:
          list-mode: lax
          files: ["${base-path}/audit/**", "${base-path}/reflection/**", "!$test"]
          deny:
            - {pkg: github.com/spvdb/spvdb/internal/db, desc: this package is for programs with no SQLite}
            - {pkg: github.com/spvdb/spvdb/schema, desc: this package is for programs with no SQLite}
            - {pkg: github.com/spvdb/spvdb/queries, desc: this package is for programs with no SQLite}
            - {pkg: github.com/spvdb/spvdb/ingest, desc: this package is for programs with no SQLite}
    errcheck:
      exclude-functions:
        # Output is buffered, and the flush reports the error.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    staticcheck:
      # The defaults, less the wish to drop the name of an embedded field where it says what is meant.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008]
      dot-import-whitelist: [github.com/spvdb/spvdb/internal/testkit/spvtest]
  exclusions:
    rules:
      # Closing what was only read, and tidying temporary files.
      - linters: [errcheck]
        source: '^\s*defer .*(Close|Remove|RemoveAll)\('
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
