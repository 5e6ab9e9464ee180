"""Kernels that this processor may lack: NEON under qemu-user, and AVX-512 lowered to AVX2 by LLVM."""

import re
import shutil
import struct
import subprocess
from functools import partial

import numpy as np
import pytest

from tests.helpers import ROOT
from tests.test_kernel import CASES, OBJECTIVES, PAIRED, SEED, SIZES, check_kernel
from w2v import _core

pytestmark = pytest.mark.slow
CSRC = ROOT / "csrc"
COMMON = ["-std=c11", "-O1", "-Wall", "-Wextra", "-Werror", f"-I{CSRC}"]


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"needs {missing}; .ci/run installs them")


def build(compiler, name, program, *inputs):
    core = [path for path in CSRC.glob("*/*.c") if path.parent.name != "kernel"]
    names = [f"-DKERNEL=w2v_kernel_{name}", f"-DMERGE=w2v_merge_{name}", f"-DSCAN=w2v_scan_{name}"]
    subprocess.run([compiler, *COMMON, *names, "-c", ROOT / "tests/driver.c", "-o", f"{program}.o"], check=True)
    subprocess.run([compiler, *COMMON, f"{program}.o", *core, *inputs, "-static", "-lm", "-o", program], check=True)


@pytest.fixture(scope="module", params=["neon", "avx512"])
def driver(request, tmp_path_factory):
    program = tmp_path_factory.mktemp("driver") / request.param
    if request.param == "neon":
        require("aarch64-linux-gnu-gcc", "qemu-aarch64")
        build("aarch64-linux-gnu-gcc", "neon", program, *CSRC.glob("kernel/*.c"))
        return ["qemu-aarch64", program]
    require("clang")
    if "avx2" not in _core.INSTRUCTION_SETS:
        pytest.skip("needs AVX2")
    # These intrinsics are generic vector operations in LLVM's code, which it can compile for narrower registers.
    command = ["clang", *COMMON, "-O0", "-S", "-emit-llvm", CSRC / "kernel/avx512.c", "-o", "-"]
    code = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    program.with_suffix(".ll").write_text(re.sub(r"\+avx512\w+,", "", code))
    build("clang", "avx512", program, program.with_suffix(".ll"))
    return [program]


def ask(command, header, *arrays):
    data = header + b"".join(array.tobytes() for array in arrays)
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def train_there(driver, p):
    flags = [name in p.objective for name in ("ns", "hs", "softmax")]
    numbers = *p.weights.shape[1:], len(p.tokens), *flags, p.sg, p.cbow_mean, *p.sides, p.negative, p.private
    header = struct.pack("<15qd", *numbers, p.plan, p.rates is not None, SEED, p.alpha)
    rates = np.ones((3, len(p.counts)), np.float32) if p.rates is None else p.rates
    result = ask(driver, header, p.weights, rates, p.counts, p.tokens)
    p.weights.flat = np.frombuffer(result, np.float32, offset=8)
    return struct.unpack_from("<d", result)[0]


@pytest.mark.parametrize("sg", [0, 1])
def test_training_agrees_with_the_reference(driver, sg):
    for objective in OBJECTIVES:
        for case in CASES:
            check_kernel(partial(train_there, driver), objective, sg, **case)
    for size in SIZES:
        check_kernel(partial(train_there, driver), "ns", sg, size=size)


def test_pairs_agree_with_the_reference(driver):
    for size in SIZES:
        check_kernel(partial(train_there, driver), **PAIRED, sg=0, size=size, negative=5 + size % 3)


def test_search_agrees_with_numpy(driver):
    vectors, queries = np.split(np.random.default_rng(0).standard_normal((550, 19), np.float32), [500])
    norms, scores = np.linalg.norm(vectors, axis=1), np.full((50, 5), -np.inf, np.float32)
    found = ask([*driver, "search"], struct.pack("<4q", 500, 50, 19, 5), vectors, norms, queries, scores)
    expected = np.argsort(queries @ vectors.T / norms)[:, -5:]
    assert np.sort(np.frombuffer(found, np.int64).reshape(50, 5)).tolist() == np.sort(expected).tolist()


def test_the_core_compiles_for_windows(tmp_path):
    require("x86_64-w64-mingw32-gcc")
    build("x86_64-w64-mingw32-gcc", "avx2", tmp_path / "driver.exe", *CSRC.glob("kernel/*.c"))
    assert (tmp_path / "driver.exe").read_bytes()[:2] == b"MZ"
