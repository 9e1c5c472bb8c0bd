version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, forbidigo, gocritic, misspell, modernize, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    misspell:
      mode: restricted
      ignore-rules: [cancelled]
    nolintlint:
      require-explanation: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(net\.(Dial.*|Lookup.*)|tls\.Dial.*|http\.(Get|Head|Post|PostForm|DefaultClient|DefaultTransport))$
          msg: only egress dials out
    depguard:
      rules:
        clients-know-only-the-api:
          list-mode: lax
          files: ["**/agent/**", "**/ui/**", "**/runtimes/**", "!$test"]
          allow: [github.com/factotum/factotum/appliance/api]
          deny:
            - pkg: github.com/factotum/factotum/appliance
              desc: reach the broker through appliance/api
        the-relay-starts-first:
          list-mode: strict
          files: ["**/ui/relay/**", "**/internal/place/**"]
          allow: [cmp, io$, os$, os/signal, runtime$, slices, sync$, syscall, unsafe, github.com/factotum/factotum/internal/place]
        sandboxes-know-no-policy-or-keys:
          files: ["**/sandbox/**", "!$test"]
          deny:
            - pkg: github.com/factotum/factotum/appliance
              desc: a sandbox gets all that it needs in its Job
        policy-does-no-io:
          list-mode: strict
          files: ["**/appliance/policy/**", "!$test"]
          allow:
            [cmp, crypto/sha256, encoding/base64, errors, fmt, maps, net$, net/netip, net/url, path$, regexp, runtime$, slices, strconv, strings, sync$, unicode,
            golang.org/x/net/idna, golang.org/x/net/publicsuffix, mvdan.cc/sh/v3/expand, mvdan.cc/sh/v3/syntax,
            github.com/factotum/factotum/appliance/api, github.com/factotum/factotum/appliance/policy]
        only-the-vault-decrypts:
          files: ["!**/appliance/vault/**", "!**/appliance/backup/archive/**"]
          deny:
            - pkg: filippo.io/age
              desc: keys stay in the vault
            - pkg: github.com/zalando/go-keyring
              desc: keys stay in the vault
        only-cmd-wires-tools:
          files: ["!**/appliance/cmd/**", "!**/appliance/tools/**", "!$test"]
          deny:
            - pkg: github.com/factotum/factotum/appliance/tools
              desc: the broker is handed its tools
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: (_test\.go|^appliance/egress/|^appliance/daemon/|^bench/|^examples/|^e2e/)
        linters: [forbidigo]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/factotum/factotum]
