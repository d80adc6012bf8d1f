SKYBEAM := bin/skybeam
VENV := build/venv
PYTHON := $(VENV)/bin/python
LINTER := build/golangci-lint
LINTER_VERSION := v2.15.0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
# The tag leaves out a Google Cloud transport that Skybeam does not use, and that slows every start.
# Every target uses it, so that the libraries are compiled once.
TAGS := -tags disable_grpc_modules
# Lint runs vet.
GOTEST := go test $(TAGS) -vet=off

.PHONY: dist wheel build demo serve-demo cross test test-long test-race race-libraries test-purego test-interop test-cluster cluster-engines cluster-demo lint bench clean

build:
	go build $(TAGS) -o bin/ ./cmd/skybeam

# One archive for each target, in build/dist, with a static binary.
dist:
	@set -e; for target in $(TARGETS); do \
		name=skybeam-$(VERSION)-$${target%/*}-$${target#*/}; echo $$name; \
		rm -rf build/dist/$$name build/dist/$$name.*; mkdir -p build/dist/$$name; \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build $(TAGS) -trimpath -o build/dist/$$name/ \
			-ldflags '-s -w -X github.com/skybeam-project/skybeam/internal/engine.release=$(VERSION)' ./cmd/skybeam; \
		cp -R LICENSE README.md docs build/dist/$$name/; \
		tar -C build/dist -czf build/dist/$$name.tar.gz $$name; rm -r build/dist/$$name; \
	done

# One Python wheel for each target, in build/dist. It has the program, so installing it needs no Go.
WHEEL_PYTHON ?= python3
wheel:
	@set -e; for target in $(TARGETS); do \
		echo $$target; GOOS=$${target%/*} GOARCH=$${target#*/} SKYBEAM_VERSION=$(VERSION) \
			$(WHEEL_PYTHON) -m pip wheel --quiet --no-deps --wheel-dir build/dist .; \
	done

demo: build
	$(SKYBEAM) synth build/demo --overwrite
	$(SKYBEAM) match build/demo/a.parquet build/demo/b.parquet -o build/demo/matched.csv --overwrite
	@head -n 5 build/demo/matched.csv

serve-demo: build
	$(SKYBEAM) synth build/demo --overwrite
	$(SKYBEAM) serve build/demo/b.parquet build/demo/a.parquet --folder build/demo/served

test:
	$(GOTEST) ./...

# The rest of the sweeps, and the memory bounds: only the tests that call testkit.Long, Rounds or Size.
LONG_CALL := testkit\.(Long|Rounds|Size)[[(]
LONG_FILES = $(shell grep -rlE --include='*_test.go' --exclude-dir=build '$(LONG_CALL)' .)
LONG_TESTS = $(shell awk -F '[^A-Za-z0-9_]' '/^func /{name = $$2} /$(LONG_CALL)/{printf "%s%s", bar, name; bar = "|"}' $(LONG_FILES))
test-long:
	SKYBEAM_LONG_TESTS=1 $(GOTEST) -timeout 30m -run '^($(LONG_TESTS))$$' $(sort $(dir $(LONG_FILES)))

# The concurrent packages, and a quick job of each pipeline, under the race detector. Needs a C compiler.
RACE_PACKAGES = ./internal/engine/... ./internal/storage/lease ./internal/storage/publish ./transforms/... ./catalog ./service/... ./internal/source/tap
RACE_JOBS := SelfMatchHasNoSelfPairs|ThreeCatalogues|AStoredIndex|NightsAreAppended|OnPrismAndInLittleMemory
test-race:
	$(GOTEST) -race $(RACE_PACKAGES)
	$(GOTEST) -race -run '^Test($(RACE_JOBS))' ./pipelines/match ./pipelines/index ./pipelines/geotiff

# Most of a first test-race is this compiling, which CI does beside other steps.
race-libraries:
	go build $(TAGS) -race ./pipelines/... ./internal/storage/...

# The portable twins of the vector code.
test-purego:
	go test $(TAGS),purego -vet=off ./healpix ./internal/table/textvalue ./internal/table/format/text ./internal/match/grid ./internal/match/kernel ./internal/swath/symbols

# Checks against astropy, healpy, pyarrow, pandas, DuckDB and, where installed, STILTS and GDAL; and the Python package.
test-interop: build $(VENV)
	$(PYTHON) -m pytest -q interop python/tests

# Real Flink, Spark and HDFS, in a network namespace. Needs Linux, Java and Maven.
# The storage tests come first: they fetch Hadoop, which those in a namespace cannot.
CLUSTER_TEST := SKYBEAM_CLUSTER_TESTS=1 $(GOTEST) -p 1 -timeout 30m
test-cluster: $(VENV)
	$(CLUSTER_TEST) ./internal/storage ./runners
	$(CLUSTER_TEST) -run OnClusters ./cmd/skybeam ./pipelines/index ./pipelines/geotiff

# Fetches Flink, Spark and Beam's jars, which test-cluster would otherwise do first.
cluster-engines:
	$(CLUSTER_TEST) -count 1 -run '^$$' ./runners

# Checks that all compiles for other systems. Nothing is run, so nothing is optimised.
cross:
	GOOS=darwin GOARCH=arm64 go build $(TAGS) -gcflags 'all=-N -l -dwarf=false' ./...
	GOOS=windows GOARCH=amd64 go build $(TAGS) -gcflags 'all=-N -l -dwarf=false' ./...

lint: $(LINTER) $(VENV)
	go vet $(TAGS) ./...
	go list -deps ./cmd/skybeam >/dev/null # go install has no tag, and needs more modules
	$(LINTER) run --build-tags $(lastword $(TAGS))
	$(PYTHON) -m ruff check
	$(PYTHON) -m mypy

# The demo on a stock Flink with two TaskManagers, in a network namespace of its own.
cluster-demo: build
	$(SKYBEAM) synth build/demo --overwrite
	go run $(TAGS) ./bench/withcluster flink sh -c '$(SKYBEAM) match build/demo/a.parquet build/demo/b.parquet -o build/demo/matched.csv \
		--overwrite --runner flink --master "$$SKYBEAM_MASTER"'
	@head -n 5 build/demo/matched.csv

# SUITES picks other workloads, as in: make bench SUITES="match scale"
bench: build $(VENV)
	$(PYTHON) -m bench $(SUITES)

$(VENV): requirements.txt
	python3 -m venv $@
	$(PYTHON) -m pip install --quiet -r $<
	touch $@

$(LINTER):
	GOBIN=$(CURDIR)/build go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

clean:
	rm -rf bin build
