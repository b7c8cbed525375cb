version: "2"
linters:
  enable: [errorlint, nilerr, rowserrcheck, testifylint, unconvert, usestdlibvars]
  settings:
    errcheck:
      exclude-functions:
        # Output is buffered, and the flush reports the error.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    staticcheck:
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
