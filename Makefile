# The tests need the Python of .python-version, for which Ray, POT and gensim have builds. The demo runs on later ones too.
VERSION := $(shell cat .python-version)
PYTHON ?= $(firstword $(shell command -v python$(VERSION)) python3)
NEWEST_PYTHON ?= python3.15
BIN := .venv/bin
SOURCES := setup.py w2v/_core.pyx $(shell find w2v/_binding csrc -type f)

# What the tests need beside the package, when they run in a copy of the repository.
SUITE := pyproject.toml conftest.py $(wildcard *.md) csrc docs tests
# A copy lacks some of the files that the docs name.
QUICK := -q -m "not slow" $(addprefix --deselect=tests/test_docs.py::,test_named_files_exist test_links_lead_somewhere)
REQUIREMENTS := $(BIN)/python tests/requirements.py
PIP := $(BIN)/python -m pip --quiet

# $(call conda_create,FOLDER,PACKAGES) installs packages from conda-forge into a new folder.
define conda_create
@command -v micromamba >/dev/null || { echo "micromamba is needed to get" $(2) "from conda-forge." \
	"Install it: https://mamba.readthedocs.io" >&2; exit 1; }
rm -rf $(1) && micromamba create --yes --quiet --override-channels --channel conda-forge --prefix $(abspath $(1)) $(3) $(2)
endef

# $(call add_gensim,VENV) copies gensim into a virtual environment.
add_gensim = cp -R .venv/conda/lib/python$(VERSION)/site-packages/. $(1)/lib/python$(VERSION)/site-packages

.PHONY: demo test lint sanitize fuzz bench wheel clients lowest newest gcc9 free-threaded environment

demo: .venv/built
	$(BIN)/w2v demo
	@echo "To put w2v on your path first, type:  . $(BIN)/activate"

test: environment
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: environment
	$(BIN)/python -m bench.training $(ARGS)

# The tests again, on a copy whose C core is built with AddressSanitizer and UBSan (GCC on Linux).
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
# These files train for long, or start many processes, and reach no C code that the others do not.
UNSANITIZED := command_files commands docs downloader embed notebook processes rates recommend sklearn stability_parts tune tutorials
sanitize: .venv/gensim
	rm -rf build/sanitize && mkdir -p build/sanitize
	cp -r $(SUITE) setup.py w2v build/sanitize
	mkdir build/sanitize/bench && cp bench/*.py build/sanitize/bench
	cd build/sanitize && rm -f w2v/*.so && W2V_CFLAGS="-Og -g1 $(SANITIZERS)" LDFLAGS="$(SANITIZERS)" $(abspath $(BIN))/python setup.py -q build_ext -i
	cd build/sanitize && ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)" \
		$(abspath $(BIN))/python -m pytest -s $(QUICK) $(UNSANITIZED:%=--ignore=tests/test_%.py) \
		-k "not ctrl_c and not lock_step and not as_steady and not memory_cap and not demo" --durations=10 $(ARGS)

# Each parser under libFuzzer, with the same sanitizers (clang on Linux). Findings land in build/fuzz.
TARGETS ?= corpus text binary counts native gensim fasttext
SECONDS ?= 600
fuzz: .venv/gensim
	$(PIP) install atheris
	rm -rf build/fuzz/w2v && mkdir -p build/fuzz && cp -r $(SUITE) setup.py w2v build/fuzz
	cd build/fuzz && rm -f w2v/*.so && CC=clang LDSHARED="clang -shared" \
		W2V_CFLAGS="-O1 -g1 $(SANITIZERS) -fsanitize=fuzzer-no-link" $(abspath $(BIN))/python setup.py -q build_ext -i
	cd build/fuzz && for target in $(TARGETS); do $(abspath $(BIN))/python -m tests.fuzz $$target $(SECONDS) || exit; done

wheel: .venv/tools
	rm -rf dist && $(BIN)/python -m build --quiet

clients: .venv/gensim wheel
	$(BIN)/python -m tests.clients.run dist/*.whl $(ARGS)

# The quick tests, on the built wheel and the lowest version of each dependency and extra that pyproject.toml admits.
# The long numerical tests of the C core call on no library but for plain arrays, so they are left to `make test`.
NUMERICAL := deterministic kernel rates stability
lowest: .venv/gensim wheel
	rm -rf build/lowest && mkdir -p build/lowest/bench && $(BIN)/python -m venv --without-pip build/lowest/.venv
	cp -r $(SUITE) build/lowest && cp bench/*.py build/lowest/bench
	$(BIN)/python -m zipfile --extract dist/*.whl build/lowest
	$(REQUIREMENTS) --lowest dependencies extras > build/lowest/requirements.txt
	$(PIP) --python build/lowest/.venv install --no-compile --group test -r build/lowest/requirements.txt
	$(call add_gensim,build/lowest/.venv)
	cd build/lowest && .venv/bin/python -m pytest $(QUICK) $(NUMERICAL:%=--ignore=tests/test_%.py) $(ARGS)

# The same wheel on the newest Python, for which some of the extras have no build.
newest: wheel
	rm -rf build/newest && $(NEWEST_PYTHON) -m venv --without-pip build/newest
	$(PIP) --python build/newest install --no-compile dist/*.whl
	build/newest/bin/python tests/check_wheel.py

# The next two install the source distribution with a toolchain from conda-forge, and check the result.
# They need micromamba and Linux on x86-64. They compile at -O1, which is quicker.
INSTALL_SOURCE := install --no-compile --no-cache-dir --only-binary :all: dist/*.tar.gz

# The oldest build that is supported: GCC 9, with the lowest versions of setuptools and Cython.
gcc9: wheel
	$(call conda_create,build/gcc9,gcc_linux-64=9)
	$(BIN)/python -m venv --without-pip build/gcc9/.venv
	$(REQUIREMENTS) --lowest build > build/gcc9/requirements.txt
	$(PIP) --python build/gcc9/.venv install --no-compile -r build/gcc9/requirements.txt
	CC=$(CURDIR)/build/gcc9/bin/x86_64-conda-linux-gnu-gcc W2V_CFLAGS="-O1 -Werror=implicit-function-declaration" \
		$(PIP) --python build/gcc9/.venv $(INSTALL_SOURCE) --no-build-isolation
	build/gcc9/.venv/bin/python tests/check_wheel.py

# Here `--only-binary` makes pip take a pre-release of safetensors, whose releases up to 0.8 would need Rust.
free-threaded: wheel
	$(call conda_create,build/free-threaded,python-freethreading=$(VERSION))
	W2V_CFLAGS=-O1 $(PIP) --python build/free-threaded $(INSTALL_SOURCE)
	build/free-threaded/bin/python tests/check_wheel.py

include tests/ports/targets.mk

environment: .venv/gensim .venv/built

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/built: pyproject.toml $(SOURCES) | $(BIN)/python
	$(PIP) install -e ".[plot]"
	touch $@

.venv/tools: pyproject.toml | $(BIN)/python
	@test -d .venv/lib/python$(VERSION) || { echo "The development tools need Python $(VERSION)." \
		"Install it, remove .venv, and run make again." >&2; exit 1; }
	$(REQUIREMENTS) build dependencies extras > .venv/requirements.txt
	$(PIP) install --group dev -r .venv/requirements.txt
	touch $@

# The tests and the benchmarks compare with gensim. PyPI has no wheel of it for this Python, and its source there does
# not compile. The libraries that it needs are among the tools.
.venv/gensim: .venv/tools
	$(call conda_create,.venv/conda,"gensim=4.4.0=py$(subst .,,$(VERSION))*",--no-deps)
	$(call add_gensim,.venv)
	touch $@
