# The quick tests on other platforms, from Linux on x86-64. The Makefile includes this file.
# Each platform gets conda-forge's Python, PyPI's wheels, and a copy of the package whose extension is cross-compiled.
#   make windows   needs Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32
#   make aarch64   needs Debian's qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross
.PHONY: windows aarch64

# setuptools cannot cross-compile for Windows, so the compiler is called directly. -O1 is quicker.
CROSS_COMPILE := -shared -O1 -std=c11 -fno-wrapv -DNDEBUG -DPy_LIMITED_API=0x030E0000 -Icsrc build/ports/core.c csrc/*/*.c
# jieba has no wheel on PyPI, and pip takes nothing but wheels for another platform.
CROSS_INSTALL := $(PIP) install --no-compile --only-binary :all: --find-links build/ports --python-version $(VERSION) \
	--group test -r build/ports/requirements.txt

# $(call copy_suite,FOLDER,EXTENSION) copies the tests and the package, with the extension built for the platform.
define copy_suite
rm -rf $(1) && mkdir -p $(1)/bench && cp -rp $(SUITE) w2v $(1) && cp -p bench/*.py $(1)/bench
rm -f $(1)/w2v/*.so && cp $(2) $(1)/w2v
endef

build/ports/core.c: $(filter w2v/%,$(SOURCES)) | .venv/tools
	mkdir -p $(@D) && $(BIN)/python -m cython w2v/_core.pyx -o $@

# Ray is left out, so its tests skip. A cluster is too much for an emulator.
build/ports/requirements.txt: pyproject.toml | .venv/tools
	mkdir -p $(@D) && $(PIP) wheel --no-deps --wheel-dir $(@D) jieba
	$(REQUIREMENTS) dependencies extras | grep -v ^ray > $@

# NumPy needs functions that Wine's own C runtime lacks, so Microsoft's is preferred. It comes with this Python.
# WMI is turned off, because Python's queries to it crash Wine 8. So are the debugger and the installers of add-ons.
WINE := WINEPREFIX=$(CURDIR)/build/windows/wine WINEDEBUG=-all \
	WINEDLLOVERRIDES="ucrtbase=n,b;wbemprox,winedbg.exe,mscoree,mshtml=" wine
MINGW := x86_64-w64-mingw32-gcc

# pip reads the conditions on requirements for this machine, so those that hold only on Windows are named here.
build/windows/installed: build/ports/requirements.txt
	$(call conda_create,build/windows/python,python=$(VERSION),--platform win-64)
	$(CROSS_INSTALL) --platform win_amd64 --target build/windows/python/Lib/site-packages colorama tzdata
	$(MINGW) -shared tests/ports/bcryptprimitives.def -o build/windows/python/bcryptprimitives.dll
	$(WINE) winecfg -v win10
	touch $@

# MinGW does not align the stack for AVX registers, so the assembler is told not to count on that.
build/windows/_core.pyd: build/ports/core.c $(SOURCES) build/windows/installed
	$(MINGW) $(CROSS_COMPILE) -Wa,-muse-unaligned-vector-move -static-libgcc \
		-Ibuild/windows/python/include build/windows/python/python3.dll -o $@

# Under Wine, Python starts only if its standard streams are pipes.
windows: SHELL := bash -o pipefail
windows: build/windows/_core.pyd
	$(call copy_suite,build/windows/suite,$<)
	cd build/windows/suite && true | $(WINE) ../python/python.exe -m pytest $(QUICK) $(ARGS) 2>&1 | cat

build/aarch64/installed: build/ports/requirements.txt
	$(call conda_create,build/aarch64/python,python=$(VERSION),--platform linux-aarch64)
	$(CROSS_INSTALL) --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
		--target build/aarch64/python/lib/python$(VERSION)/site-packages
	cp tests/ports/emulated-python build/aarch64/python/bin
	touch $@

build/aarch64/_core.abi3.so: build/ports/core.c $(SOURCES) build/aarch64/installed
	aarch64-linux-gnu-gcc $(CROSS_COMPILE) -fPIC -Ibuild/aarch64/python/include/python$(VERSION) -lm -o $@

aarch64: build/aarch64/_core.abi3.so
	$(call copy_suite,build/aarch64/suite,$<)
	cd build/aarch64/suite && CC=aarch64-linux-gnu-gcc ../python/bin/emulated-python -m pytest $(QUICK) $(ARGS)
