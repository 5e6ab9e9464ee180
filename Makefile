PYTHON ?= python3
BIN := .venv/bin
SOURCES := setup.py w2v/_core.pyx $(wildcard w2v/_binding/* csrc/*.[ch] csrc/kernel/*)

.PHONY: demo test lint sanitize fuzz bench wheel clients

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
	cp -r setup.py pyproject.toml README.md csrc w2v tests build/sanitize
	mkdir build/sanitize/bench && cp bench/*.py build/sanitize/bench
	cd build/sanitize && rm -f w2v/*.so && W2V_CFLAGS="-Og -g1 $(SANITIZERS)" LDFLAGS="$(SANITIZERS)" ../../$(BIN)/python setup.py -q build_ext -i
	cd build/sanitize && ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)" \
		../../$(BIN)/python -m pytest -s -q -m "not slow" -k "not ctrl_c and not lock_step and not megabytes and not memory_cap and not demo" $(ARGS)

# Each parser under libFuzzer, with the same sanitizers (clang on Linux). Findings land in build/fuzz.
TARGETS ?= corpus text binary counts native gensim
SECONDS ?= 600
fuzz: .venv/tools
	$(BIN)/python -m pip install --quiet atheris
	rm -rf build/fuzz/w2v && mkdir -p build/fuzz && cp -r setup.py pyproject.toml README.md csrc w2v tests build/fuzz
	cd build/fuzz && rm -f w2v/*.so && CC=clang LDSHARED="clang -shared" \
		W2V_CFLAGS="-O1 -g1 $(SANITIZERS) -fsanitize=fuzzer-no-link" ../../$(BIN)/python setup.py -q build_ext -i
	cd build/fuzz && for target in $(TARGETS); do ../../$(BIN)/python -m tests.fuzz $$target $(SECONDS) || exit; done

wheel: .venv/tools
	rm -rf dist && $(BIN)/python -m build

clients: wheel
	$(BIN)/python -m tests.clients.run dist/*.whl $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/built: pyproject.toml $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/tools: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/python -m pip install --quiet --group dev
	touch $@
