version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, intrange, misspell, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    misspell:
      locale: ""
      ignore-rules: [catalogue, catalogues, cancelled]
    depguard:
      # The layers, from the top. A test may import what it likes.
      rules:
        below-service:
          files: ["$all", "!**/service/**", "!**/cmd/**", "!**/bench/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/service, desc: imports point downwards }
        below-pipelines:
          files: ["**/runners/**", "**/transforms/**", "**/internal/graph/**", "**/schema/**", "**/healpix/**", "**/internal/storage/**", "**/internal/engine/**", "**/internal/table/**", "**/internal/source/**", "**/internal/match/**", "**/internal/swath/**", "**/catalog/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/pipelines, desc: imports point downwards }
        below-runners:
          files: ["**/transforms/**", "**/internal/graph/**", "**/schema/**", "**/healpix/**", "**/internal/storage/**", "**/internal/engine/**", "**/internal/table/**", "**/internal/source/**", "**/internal/match/**", "**/internal/swath/**", "**/catalog/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/runners, desc: imports point downwards }
        plain-go:
          files: ["**/schema/**", "**/healpix/**", "**/internal/storage/**", "**/internal/engine/**", "**/internal/table/**", "**/internal/source/**", "**/internal/match/**", "**/internal/swath/**", "**/catalog/**", "!$test"]
          deny:
            - { pkg: github.com/apache/beam, desc: only the graph and the layers above know Beam }
            - { pkg: github.com/skybeam-project/skybeam/transforms, desc: only the graph and the layers above know Beam }
            - { pkg: github.com/skybeam-project/skybeam/internal/graph, desc: only the graph and the layers above know Beam }
        below-catalog:
          files: ["**/schema/**", "**/healpix/**", "**/internal/storage/**", "**/internal/engine/**", "**/internal/table/**", "**/internal/source/**", "**/internal/match/**", "**/internal/swath/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/catalog, desc: imports point downwards }
        below-match:
          files: ["**/schema/**", "**/healpix/**", "**/internal/storage/**", "**/internal/engine/**", "**/internal/table/**", "**/internal/source/**", "**/internal/swath/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/internal/match, desc: imports point downwards }
        below-swath:
          files: ["**/schema/**", "**/healpix/**", "**/internal/storage/**", "**/internal/engine/**", "**/internal/table/**", "**/internal/source/**", "**/internal/match/**", "**/catalog/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/internal/swath, desc: imports point downwards }
        below-source:
          files: ["**/schema/**", "**/healpix/**", "**/internal/storage/**", "**/internal/engine/**", "**/internal/table/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/internal/source, desc: imports point downwards }
        below-table:
          files: ["**/schema/**", "**/healpix/**", "**/internal/storage/**", "**/internal/engine/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/internal/table, desc: imports point downwards }
        below-engine:
          files: ["**/schema/**", "**/healpix/**", "**/internal/storage/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/internal/engine, desc: imports point downwards }
        below-internal:
          files: ["**/schema/**", "**/healpix/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/internal, desc: imports point downwards }
        geometry:
          files: ["**/healpix/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/schema, desc: imports point downwards }
        core:
          files: ["**/catalog/**", "**/internal/match/**", "**/internal/source/**", "**/internal/table/**", "!**/internal/source/sky/**", "!$test"]
          deny:
            - { pkg: github.com/skybeam-project/skybeam/internal/engine/staging, desc: the core also runs where there is no job }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
