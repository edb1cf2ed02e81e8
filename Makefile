MODULE  := github.com/kbot-replay/kbot-replay
VERSION ?= $(shell git describe --tags --always --dirty)
GOLDEN  := testdata/golden
# A match on a mod with Lua files, which every target must load and compile alike.
SPRING  := replay/scenario/testdata/spring.yaml --game sim/gamedata/builtin --game sim/gamedata/builtin-spring
# A mod whose Lua runs the interpreter's snippets, and makes a unit from arithmetic on which processors tend to differ.
AWKWARD := game show awkward sim/gamedata/internal/lua sim/gamedata/testdata/awkward-lua
# The packages that have files for WebAssembly alone.
WASM_ONLY := ./replay/js/wasm ./replay/internal/link/socket
FUZZTIME ?= 5m
# It guides the compiler in the builds for users. As default.pgo, it would make every kind of test build slow.
PROFILE := cmd/kbot-replay/cpu.pprof
WEB     := replay/view/web
JS      := replay/js
WEB_TOOLS := typescript@5.9.3 @biomejs/biome@2.4.10 @types/node@20.19.0

# One seed decides every property test.
export RAPID_SEED ?= 1

.PHONY: build js play web-tools test test-all faults race lint cover cross soak goldens bench profile fuzz dist clean

# These compile the standard library anew for each target, and debug information is a fifth of that work.
race cross soak: export GOFLAGS := $(shell go env GOFLAGS) -gcflags=all=-dwarf=false -ldflags=-w

# The tests and the compilers spend much of their time on collecting garbage.
test test-all faults race lint cover cross soak: export GOGC ?= 400

# A cache that checkouts share brings back findings under another checkout's paths, where no exclusion matches.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

build:
	go build -o bin/ ./cmd/kbot-replay

# The npm package: dist/kbot-replay.tgz, and unpacked beside it.
js:
	$(JS)/build.sh dist $(VERSION)

# Serves the package's example page, to play against a bot. PLAY is the arguments of serve, such as a scenario.
PLAY ?= skirmish --difficulty hard,easy
play: build js
	bin/kbot-replay serve --page dist/kbot-replay --dir bin/matches $(PLAY)

web-tools:
	npm install --silent --no-save --no-audit --prefix bin/web $(WEB_TOOLS)

# With -short, a test skips if it needs a compiler or a browser. The target lint runs go vet.
test:
	go test -vet=off -short ./...

# Without -v, go test keeps quiet about a skip.
test-all:
	go test -vet=off ./...
	@go test -vet=off ./replay/view -v -run TestBrowserIsInstalled | grep 'no browser' || true

# One planted bug of each kind, which takes several builds. The guide has those of "code" and "outside-writer", and the
# small games those of "nondeterministic", "leftover" and "crash".
faults:
	KBOT_LONG=1 go test -vet=off -timeout 15m ./replay/why \
		-run 'TestGuide|TestPlatforms|TestProbes|TestABuildAgainstItself|TestFaults/(stale|orderrec)'
	KBOT_LONG=1 go test -vet=off ./replay/why \
		-run 'TestDependencies|TestWhatOutlives|TestSourcesOf/(delete|channel|setup)|TestEditsAmong/a_h|TestOtherPlatforms/fusions'
	KBOT_LONG=1 go test -vet=off ./replay/desync -run 'TestBugs/(damage|orderrec)'

race:
	go test -vet=off -race ./replay/lockstep/... ./replay/feed/... ./replay/internal/link/...
	go test -vet=off -race ./replay/view -run TestAllAtOnce

lint: web-tools
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "run gofmt on: $$unformatted"; exit 1; }
	go vet ./...
	golangci-lint run
	GOOS=js GOARCH=wasm go vet $(WASM_ONLY)
	GOOS=js GOARCH=wasm golangci-lint run --tests=false $(WASM_ONLY)
	actionlint .github/workflows/*.yml
	cd $(WEB) && $(CURDIR)/bin/web/node_modules/.bin/biome ci --error-on-warnings
	bin/web/node_modules/.bin/tsc --project $(WEB)
	cd $(JS) && $(CURDIR)/bin/web/node_modules/.bin/biome ci --error-on-warnings
	bin/web/node_modules/.bin/tsc --project $(JS)

# A gate is worth what its matches exercise, so the goldens must run most of sim.
cover:
	@mkdir -p bin
	go test ./replay/scenario -run '^TestGoldens' -coverpkg ./sim -coverprofile bin/golden.cover
	@go tool cover -func bin/golden.cover | awk '/^total:/ { ok = $$3 + 0 >= 85 } END { if (!ok) { print "the goldens must cover 85% of sim"; exit 1 } }'

# $(call verify-on,NAME,GO SETTINGS,RUNNER)
define verify-on
	CGO_ENABLED=0 $(2) go build -o bin/cross/$(1) ./cmd/kbot-replay
	$(3) bin/cross/$(1) verify $(GOLDEN)
	$(3) bin/cross/$(1) record $(SPRING) -o bin/cross/$(1).rep 2> bin/cross/$(1).log || { cat bin/cross/$(1).log; exit 1; }
	bin/cross/amd64 diff $(GOLDEN)/spring.rep bin/cross/$(1).rep
	$(call lua-on,$(1),$(3) bin/cross/$(1))
endef

# $(call lua-on,NAME,COMMAND)
define lua-on
	$(2) $(AWKWARD) > bin/cross/$(1).txt
	diff bin/cross/amd64.txt bin/cross/$(1).txt
endef

# Needs linux/amd64 with AVX2, qemu-aarch64 and node.
cross:
	$(call verify-on,amd64,GOARCH=amd64 GOAMD64=v1)
	$(call lua-on,no-fma,GODEBUG=cpu.fma=off bin/cross/amd64)
	$(call verify-on,amd64v3,GOARCH=amd64 GOAMD64=v3)
	$(call verify-on,386,GOARCH=386)
	$(call verify-on,arm64,GOARCH=arm64,qemu-aarch64)
	$(call verify-on,wasm,GOOS=js GOARCH=wasm,env -i PATH="$$PATH" "$$(go env GOROOT)/lib/wasm/go_js_wasm_exec")

# A short soak against the arm64 build. Needs what cross does.
soak: cross
	bin/cross/amd64 soak --matches 60 --engine 'qemu-aarch64 bin/cross/arm64' -o bin/soak

# Records the goldens again, once sim.Rules has gone up, and brings the output in the guides up to date.
goldens:
	go test ./replay/scenario -run '^TestGoldens$$' -record-goldens
	go test ./replay/desync -run Guide -rewrite
	KBOT_LONG=1 go test ./replay/why -run Guide -rewrite

bench:
	go test ./replay/scenario -run '^$$' -bench 'Tick|Phases|View' -benchtime 5x -count 3 -cpu 1
	go test ./replay/scenario -run '^$$' -bench 'Hash|Restore' -count 3 -cpu 1
	go test ./replay/sketch -run '^$$' -bench Sketch -benchtime 900x -count 3 -cpu 1
	go test ./cmd/kbot-replay -run '^$$' -bench . -benchtime 3x -timeout 30m
	go test ./replay/view -run '^$$' -bench Viewer -benchtime 1x -timeout 30m
	go test ./replay/feed -run '^$$' -bench ThousandUnits -benchtime 600x
	go test ./replay/lockstep -run '^$$' -bench FiftyMatches -benchtime 1x
	go test ./replay/js -run '^$$' -bench Battle -benchtime 3x

# Takes the profile again. An old one does no harm, but helps less as the hot code changes.
profile:
	go test ./replay/scenario -trimpath -run '^TestGoldens' -bench 'Phases/(battle|maze)' -benchtime 300ms -count 6 \
		-o bin/scenario.test -cpuprofile bin/cpu.pprof
	go tool pprof -proto -output $(PROFILE) bin/scenario.test bin/cpu.pprof

fuzz:
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test $$package -list '^Fuzz' | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test $$package -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x; \
		done; \
	done

dist:
	rm -rf dist
	@set -e; for os in linux darwin windows; do for arch in amd64 arm64; do \
		file=dist/kbot-replay-$(VERSION)-$$os-$$arch$$(GOOS=$$os go env GOEXE); echo $$file; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -pgo $(PROFILE) \
			-ldflags '-s -w -X $(MODULE)/replay.version=$(VERSION)' -o $$file ./cmd/kbot-replay; \
	done; done
	cd dist && $$(command -v sha256sum || echo shasum -a 256) kbot-replay-* > SHA256SUMS

clean:
	rm -rf bin dist
