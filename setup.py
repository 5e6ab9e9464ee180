"""Builds the one extension module; the rest is in pyproject.toml."""

import os
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# No -march and no -ffast-math: csrc/kernel/dispatch.c picks an instruction set at run time.
FLAGS = {"msvc": ["/O2", "/std:c11"]}
UNIX_FLAGS = ["-O3", "-std=c11", "-g0", "-fno-wrapv", "-fvisibility=hidden"]

# One wheel for the stable ABI serves Python 3.14 and later, but free-threaded Python cannot load such a wheel.
# There the module is built for that one version. It relies on the GIL, which Python turns on at its import.
STABLE_ABI = not sysconfig.get_config_var("Py_GIL_DISABLED")


def compile_in_parallel(compile_files, sources, **options):
    """Compiles each source file by a call of its own, where setuptools would compile one after another."""
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        return list(pool.map(lambda source: compile_files([source], **options)[0], sources))


class BuildWithFlags(build_ext):
    def build_extension(self, extension):
        flags = FLAGS.get(self.compiler.compiler_type, UNIX_FLAGS)
        extension.extra_compile_args = flags + os.environ.get("W2V_CFLAGS", "").split()  # these come last, and so win
        if self.compiler.compiler_type == "unix":  # MSVC's wrapper sets itself up in its first call, without a lock
            self.compiler.compile = partial(compile_in_parallel, self.compiler.compile)
        super().build_extension(extension)


core = Extension(
    "w2v._core",
    sources=["w2v/_core.pyx", *sorted(glob("csrc/*/*.c"))],  # csrc/reference.c is only for the tests
    depends=sorted(glob("csrc/*/*.h")),
    include_dirs=["csrc"],
    libraries=[] if sys.platform == "win32" else ["m"],
    define_macros=[("Py_LIMITED_API", "0x030E0000")] if STABLE_ABI else [],
    py_limited_api=STABLE_ABI,
)

setup(
    ext_modules=cythonize(core, build_dir="build/cython"),
    cmdclass={"build_ext": BuildWithFlags},
    options={"bdist_wheel": {"py_limited_api": "cp314"}} if STABLE_ABI else {},
)
