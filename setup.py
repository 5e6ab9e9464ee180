"""Builds the one extension module; the rest is in pyproject.toml."""

import os
import sys
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# No -march and no -ffast-math: csrc/dispatch.c picks an instruction set at run time.
FLAGS = {"msvc": ["/O2", "/std:c11"]}
UNIX_FLAGS = ["-O3", "-std=c11", "-g0", "-fno-wrapv", "-fvisibility=hidden"]


class BuildWithFlags(build_ext):
    def build_extension(self, extension):
        flags = FLAGS.get(self.compiler.compiler_type, UNIX_FLAGS)
        extension.extra_compile_args = flags + os.environ.get("W2V_CFLAGS", "").split()  # these come last, and so win
        super().build_extension(extension)


core = Extension(
    "w2v._core",
    sources=["w2v/_core.pyx", *sorted(glob("csrc/**/*.c", recursive=True))],
    depends=sorted(glob("csrc/**/*.h", recursive=True)),
    include_dirs=["csrc"],
    libraries=[] if sys.platform == "win32" else ["m"],
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    py_limited_api=True,
)

setup(
    ext_modules=cythonize(core, build_dir="build/cython"),
    cmdclass={"build_ext": BuildWithFlags},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
