export CGO_ENABLED := 0
# No binary names the folder that it was built in, and checkouts share Go's cache.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
# The linter's cache holds absolute paths, so checkouts cannot share one.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

CHECKERS := .ci/node_modules/.bin
GOLANGCI := bin/golangci-lint-2.12.2
LLAMA    := $(CURDIR)/bin/llama
CONTAINERS := containerd runc uidmap mmdebstrap
DISKS := mmdebstrap e2fsprogs fdisk mtools openssh-client qemu-utils

# The tests and the benchmark start a containerd of their own, with cgroups.
ifneq ($(shell id -u),0)
AS_ROOT := sudo env "PATH=$$PATH:/usr/sbin" CGO_ENABLED=0 "GOFLAGS=$(GOFLAGS)"
endif

.PHONY: openapi build run demo package image test lint cross test-injections test-guards test-crashes test-load test-race fuzz test-llama test-appliance bench

build:
	go build -o bin/factotum ./appliance/cmd/factotum

run: build
	bin/factotum serve --open

demo: build
	go run ./examples/demo

package:
	images/package/build.sh

# KEY is the public key with which its user logs in.
image: KEY = $(HOME)/.ssh/id_ed25519.pub
image: build package
	.ci/packages $(CONTAINERS) $(DISKS)
	images=$$(bin/factotum prepare task-image browser-image) && \
		$(AS_ROOT) images/disk/appliance.sh dist/factotum.qcow2 dist/factotum_*_$$(go env GOARCH).deb $(KEY) $$images

# Go's test cache cannot see the binary that the tests in e2e build.
test: lint cross e2e/node_modules
	.ci/packages $(CONTAINERS) busybox-static chromium dovecot-imapd dovecot-submissiond python3-aiosmtpd fonts-liberation git libreoffice-calc-nogui libreoffice-impress-nogui libreoffice-writer-nogui poppler-utils searx sqlite3 vagrant xterm xvfb
	$(AS_ROOT) go test -count=1 -timeout 45m ./...

lint: $(GOLANGCI) .ci/node_modules
	.ci/packages flake8 shellcheck
	$(GOLANGCI) run --build-tags llama,appliance
	git ls-files '*.py' | xargs /usr/bin/flake8 --max-line-length 120
	git grep -l '^#!/bin/sh' -- .ci images | xargs shellcheck
	git ls-files '*.js' | xargs $(CHECKERS)/oxlint --deny-warnings
	$(CHECKERS)/pyright -p runtimes/python
	$(CHECKERS)/pyright -p runtimes/native
	$(CHECKERS)/pyright appliance/mcp/install.py
	$(CHECKERS)/pyright -p appliance/app
	$(CHECKERS)/tsc -p appliance/app/run
	$(CHECKERS)/tsc -p appliance/app/kit
	$(CHECKERS)/tsc -p runtimes/javascript
	$(CHECKERS)/tsc -p runtimes/native
	$(CHECKERS)/tsc -p ui/console/jsconfig.json

openapi:
	mkdir -p bin
	go run ./docs/openapi > bin/openapi.json
	mv bin/openapi.json docs/

# Unoptimised, since only whether it compiles matters.
cross:
	GOOS=darwin GOARCH=arm64 go build -gcflags=all='-N -l' -o /dev/null ./appliance/cmd/factotum
	GOOS=linux GOARCH=arm64 go build -gcflags=all='-N -l' -o /dev/null ./appliance/cmd/factotum

# Debian has no llama-server: put one on the PATH, or have micromamba.
test-llama: export PATH := $(PATH):$(LLAMA)/bin
test-llama:
	command -v llama-server || micromamba create -y -q -p $(LLAMA) -c conda-forge 'llama.cpp=*=cpu*'
	go test -count=1 -tags llama -run Llama ./e2e

test-appliance:
	.ci/packages $(CONTAINERS) $(DISKS) chromium libvirt-daemon libvirt-daemon-driver-qemu ovmf qemu-system-x86 vagrant vagrant-libvirt xz-utils
	$(AS_ROOT) go test -count=1 -v -timeout 3h -tags appliance -run Appliance ./e2e

# The whole injection suite, of which `make test` runs a sample.
test-injections:
	.ci/packages $(CONTAINERS)
	$(AS_ROOT) env FACTOTUM_INJECTIONS=all go test -count=1 -v -timeout 2h -run Injections ./e2e

# Builds Factotum without each of its guards in turn, and wants that suite to notice.
test-guards:
	.ci/packages $(CONTAINERS)
	$(AS_ROOT) go run ./e2e/guards

test-crashes:
	.ci/packages $(CONTAINERS)
	$(AS_ROOT) env FACTOTUM_FULL=1 go test -count=1 -v -timeout 2h -run 'KillsAtRandom|AFullDisk' ./e2e

test-load:
	.ci/packages $(CONTAINERS)
	$(AS_ROOT) env FACTOTUM_FULL=1 go test -count=1 -v -timeout 2h -parallel 1 -run TestLoad ./e2e

# After `make test`, which installs what these tests need. Static, to run in any image.
test-race:
	CGO_ENABLED=1 go build -race -tags netgo,osusergo -ldflags '-linkmode external -extldflags -static' -o bin/factotum-race ./appliance/cmd/factotum
	rm -f bin/race.*
	$(AS_ROOT) env FACTOTUM_BINARY=$(CURDIR)/bin/factotum-race GORACE=log_path=$(CURDIR)/bin/race go test -count=1 -timeout 3h -run '$(RACE)' ./e2e
	! cat bin/race.* 2>/dev/null

fuzz: FUZZTIME = 30s
fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) "./$${file%/*}" || exit; \
	done

bench: build
	.ci/packages $(CONTAINERS) age zstd bubblewrap curl poppler-utils python3 python3-fastapi python3-uvicorn python3-openpyxl sqlite3
	$(AS_ROOT) go run ./bench $(BENCH)

$(GOLANGCI):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
	mv bin/golangci-lint $@

%/node_modules: %/package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --prefix $*
	touch $@
