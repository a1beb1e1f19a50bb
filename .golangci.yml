version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # These record a drop, and return it only for the callers that act on it.
        - (*github.com/earshot-net/earshot/internal/router.Router).Refuse
        - (*github.com/earshot-net/earshot/internal/router.Router).Resolve
        - (*github.com/earshot-net/earshot/internal/router.Router).Echoed
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
  exclusions:
    rules:
      # The manual's prose stands in for comments on the code that it quotes.
      - path: ^docs/tour/
        linters: [revive]
        text: ^exported
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
