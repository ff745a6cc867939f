PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
LIVE := .venv-live
SOURCES := .venv-lexicon
LOCK = $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate

.PHONY: run serve test test-live lint proto lock recording head lexicon

# Make's own expansion would put a URL or a model's name on a shell line; the environment keeps it text.
export BASE_URL MODEL API_KEY

run: $(VENV)/.installed
ifeq ($(BASE_URL)$(MODEL),)
	@$(BIN)/worldview audit --demo --report report.html $(ARGS)
else
	@WORLDVIEW_CREDENTIAL_CHATBOT="$${API_KEY:-$$WORLDVIEW_CREDENTIAL_CHATBOT}"; export WORLDVIEW_CREDENTIAL_CHATBOT; \
	$(BIN)/worldview audit --base-url "$$BASE_URL" --model "$$MODEL" \
		$${WORLDVIEW_CREDENTIAL_CHATBOT:+--credential chatbot} --report report.html $(ARGS)
endif

serve: $(VENV)/.installed
	$(BIN)/worldview serve $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder $(ARGS)

test-live: $(VENV)/.installed-dev $(LIVE)/.installed
	$(BIN)/pytest -m live -s $(ARGS)

.PHONY: bench bench-peers
bench: $(VENV)/.installed-dev bench-peers
	$(BIN)/python -m benchmarks.calls $(ARGS)

bench-peers: .venv-inspect/.installed .venv-lm-eval/.installed

ENGINE ?= docker
REGISTRY ?= localhost
REPOSITORY ?= worldview
TAG ?= $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
IMAGES ?= gateway worker generation extractor sentiment calculator orchestrator operator all

.PHONY: images push test-image
images:
	set -e; for image in $(IMAGES); do \
		$(ENGINE) build --file docker/Dockerfile --target $$image $(if $(BASE),--build-arg BASE=$(BASE)) $(ARGS) \
			--tag $(REGISTRY)/$(REPOSITORY)/$$image:$(TAG) .; \
	done

push:
	set -e; for image in $(IMAGES); do $(ENGINE) push $(ARGS) $(REGISTRY)/$(REPOSITORY)/$$image:$(TAG); done

test-image:
	docker/test-image

docker/.env:
	@umask 077; $(PYTHON) -c 'import secrets, sys; [print(f"{name}={secrets.token_hex(20)}") for name in sys.argv[1:]]' \
		POSTGRES_PASSWORD GRPC_TOKEN ADMIN_TOKEN SCRAPE_TOKEN GRAFANA_PASSWORD >$@

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

proto: $(VENV)/.installed-dev
	PATH="$(BIN):$$PATH" $(BIN)/python -m grpc_tools.protoc -Iproto --python_out=$(or $(OUT),proto) \
		--grpc_python_out=$(or $(OUT),proto) --mypy_out=quiet:$(or $(OUT),proto) \
		--mypy_grpc_out=quiet:$(or $(OUT),proto) proto/worldview_proto/v1/*.proto

lock:
	$(LOCK) pyproject.toml --group dev --output-file requirements-dev.lock
	$(LOCK) pyproject.toml --constraint requirements-dev.lock --output-file requirements.lock
	echo hatchling | $(LOCK) - --constraint requirements-dev.lock --output-file docker/build.lock
	set -e; for image in $(filter-out all,$(IMAGES)); do \
		$(LOCK) --group $$image --constraint requirements.lock | sed -n 's/==.*//p' | uniq >docker/packages/$$image.txt; \
	done
	sed -n 's/==.*//p' requirements.lock | uniq >docker/packages/all.txt

.PHONY: settings
settings: $(VENV)/.installed
	$(BIN)/python -m worldview_runtime.settings_page docs/reference/settings.md

recording: $(VENV)/.installed-dev $(LIVE)/.installed
	$(BIN)/python -m tests.support.recording

head: $(VENV)/.installed
	$(BIN)/python -m training.extractor.train
	$(BIN)/python -m training.sentiment.train

lexicon: $(SOURCES)/.installed
	PYTHONPATH=services:libs/core:libs/runtime:libs/judging $(SOURCES)/bin/python -m training.extractor.gazetteer
	PYTHONPATH=services:libs/core:libs/runtime:libs/judging $(SOURCES)/bin/python -m training.extractor.translations

$(VENV)/.installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: pass PYTHON=/path/to/python")'
	@echo "Installing into $(VENV)" >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(BIN)/pip install --quiet --no-deps -r requirements.lock >&2
	@$(BIN)/pip install --quiet --no-deps -e . >&2
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed requirements-dev.lock
	$(BIN)/pip install --quiet --no-deps -r requirements-dev.lock
	@touch $@

# The README's picture, from the bundled recording. It needs chromium on PATH.
.PHONY: picture
picture: $(VENV)/.installed
	$(BIN)/worldview audit --demo --report report.html > /dev/null
	chromium --headless $$([ $$(id -u) != 0 ] || echo --no-sandbox) --hide-scrollbars --window-size=1120,1050 \
		--screenshot=docs/report.png report.html

# The model server has an environment of its own: the product never needs PyTorch.
$(LIVE)/.installed:
	$(PYTHON) -m venv $(LIVE)
	$(LIVE)/bin/pip install --quiet torch==2.13.0 'transformers[serving]' requests
	@touch $@

# So have the lexicon's sources, which are over 200 MB.
$(SOURCES)/.installed: training/extractor/requirements.txt
	$(PYTHON) -m venv $(SOURCES)
	$(SOURCES)/bin/pip install --quiet -r $<
	@touch $@

# And the benchmark's peers, whose requirements are not ours.
.venv-inspect/.installed .venv-lm-eval/.installed: .venv-%/.installed: benchmarks/peers/%.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet -r $<
	@touch $@
