PYTHON ?= python3
BIN := .venv/bin
SOURCES := setup.py w2v/_core.pyx $(shell find w2v/_binding csrc -type f)

# What the tests need beside the package, when they run in a copy of the repository.
SUITE := pyproject.toml conftest.py README.md csrc tests
REQUIREMENTS := $(BIN)/python tests/requirements.py

.PHONY: demo test lint sanitize fuzz bench wheel clients lowest gcc9 free-threaded

demo: .venv/built
	$(BIN)/w2v demo

test: .venv/built .venv/tools
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/built .venv/tools
	$(BIN)/python -m bench.training $(ARGS)

# The tests again, on a copy whose C core is built with AddressSanitizer and UBSan (GCC on Linux).
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
sanitize: .venv/tools
	rm -rf build/sanitize && mkdir -p build/sanitize
	cp -r $(SUITE) setup.py w2v build/sanitize
	mkdir build/sanitize/bench && cp bench/*.py build/sanitize/bench
	cd build/sanitize && rm -f w2v/*.so && W2V_CFLAGS="-Og -g1 $(SANITIZERS)" LDFLAGS="$(SANITIZERS)" ../../$(BIN)/python setup.py -q build_ext -i
	cd build/sanitize && ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)" \
		../../$(BIN)/python -m pytest -s -q -m "not slow" -k "not ctrl_c and not lock_step and not megabytes and not memory_cap and not demo" $(ARGS)

# Each parser under libFuzzer, with the same sanitizers (clang on Linux). Findings land in build/fuzz.
TARGETS ?= corpus text binary counts native gensim fasttext
SECONDS ?= 600
fuzz: .venv/tools
	$(BIN)/python -m pip install --quiet atheris
	rm -rf build/fuzz/w2v && mkdir -p build/fuzz && cp -r $(SUITE) setup.py w2v build/fuzz
	cd build/fuzz && rm -f w2v/*.so && CC=clang LDSHARED="clang -shared" \
		W2V_CFLAGS="-O1 -g1 $(SANITIZERS) -fsanitize=fuzzer-no-link" ../../$(BIN)/python setup.py -q build_ext -i
	cd build/fuzz && for target in $(TARGETS); do ../../$(BIN)/python -m tests.fuzz $$target $(SECONDS) || exit; done

wheel: .venv/tools
	rm -rf dist && $(BIN)/python -m build

clients: wheel
	$(BIN)/python -m tests.clients.run dist/*.whl $(ARGS)

# The quick tests, on the built wheel and the lowest version of each dependency and extra that pyproject.toml admits.
lowest: wheel
	rm -rf build/lowest && mkdir -p build/lowest/bench && $(BIN)/python -m venv --without-pip build/lowest/.venv
	cp -r $(SUITE) docs build/lowest && cp bench/*.py build/lowest/bench
	$(BIN)/python -m zipfile --extract dist/*.whl build/lowest
	$(REQUIREMENTS) --lowest dependencies extras > build/lowest/requirements.txt
	$(BIN)/python -m pip --python build/lowest/.venv install --quiet --no-compile --group test -r build/lowest/requirements.txt
	cd build/lowest && .venv/bin/python -m pytest -q -m "not slow" $(ARGS)

# The next two install the source distribution with a toolchain from conda-forge, and check the result.
# They need micromamba and Linux on x86-64. They compile at -O1, which is quicker.
CONDA_CREATE := micromamba create --yes --quiet --override-channels --channel conda-forge --prefix
INSTALL_SOURCE := install --quiet --no-compile --no-cache-dir --only-binary :all: dist/*.tar.gz

# The oldest build that is supported: GCC 9, with the lowest versions of setuptools and Cython.
gcc9: wheel
	rm -rf build/gcc9 && $(CONDA_CREATE) $(CURDIR)/build/gcc9 gcc_linux-64=9
	$(BIN)/python -m venv --without-pip build/gcc9/.venv
	$(REQUIREMENTS) --lowest build > build/gcc9/requirements.txt
	$(BIN)/python -m pip --python build/gcc9/.venv install --quiet --no-compile -r build/gcc9/requirements.txt
	CC=$(CURDIR)/build/gcc9/bin/x86_64-conda-linux-gnu-gcc W2V_CFLAGS="-O1 -Werror=implicit-function-declaration" \
		$(BIN)/python -m pip --python build/gcc9/.venv $(INSTALL_SOURCE) --no-build-isolation
	build/gcc9/.venv/bin/python tests/check_wheel.py

# Here `--only-binary` makes pip take a pre-release of safetensors, whose releases up to 0.8 would need Rust.
free-threaded: wheel
	rm -rf build/free-threaded && $(CONDA_CREATE) $(CURDIR)/build/free-threaded python-freethreading=3.14
	W2V_CFLAGS=-O1 $(BIN)/python -m pip --python build/free-threaded $(INSTALL_SOURCE)
	build/free-threaded/bin/python tests/check_wheel.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/built: pyproject.toml $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/tools: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --upgrade "pip>=25.1"
	$(REQUIREMENTS) build dependencies extras > .venv/requirements.txt
	$(BIN)/python -m pip install --quiet --group dev -r .venv/requirements.txt
	touch $@
