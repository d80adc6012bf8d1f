version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, intrange, misspell, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    misspell:
      locale: ""
      ignore-rules: [catalogue, catalogues, cancelled]
    depguard:
      # Imports point only downwards: cmd, pipelines, runners, transforms, internal, schema, healpix.
      rules:
        plain-go:
          files: ["**/internal/**", "**/schema/**", "**/healpix/**", "!**/pipelines/**", "!**/runners/**"]
          deny:
            - { pkg: github.com/apache/beam, desc: only transforms and the layers above know Beam }
            - { pkg: github.com/skybeam-project/skybeam/transforms, desc: imports point downwards }
        below-runners:
          files: ["**/transforms/**", "**/internal/**", "**/schema/**", "**/healpix/**", "!$test", "!**/pipelines/**", "!**/runners/**"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/runners, desc: imports point downwards }
        below-pipelines:
          files: ["**/runners/**", "**/transforms/**", "**/internal/**", "**/schema/**", "**/healpix/**", "!**/pipelines/**"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/pipelines, desc: imports point downwards }
        below-internal:
          files: ["**/schema/**", "**/healpix/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/internal, desc: imports point downwards }
        geometry:
          files: ["**/healpix/**"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/schema, desc: imports point downwards }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
