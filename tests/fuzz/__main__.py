"""`make fuzz` runs this as `python -m tests.fuzz TARGET SECONDS`, in a build with sanitizers."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

name, seconds = sys.argv[1:]
if "LD_PRELOAD" not in os.environ:
    runtime = Path(find_spec("atheris").origin).parent.parent / "asan_with_fuzzer.so"
    environment = {"LD_PRELOAD": str(runtime), "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1"}
    os.execve(sys.executable, sys.orig_argv, os.environ | environment | {"PYTHONMALLOC": "malloc"})

import atheris  # noqa: E402

with atheris.instrument_imports(include=["w2v"]):
    from tests.fuzz.targets import TARGETS

harness, seeds = TARGETS[name]
inputs = Path("inputs", name)
inputs.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(seeds()):
    (inputs / f"seed-{number}").write_bytes(seed)
flags = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=8192", f"-artifact_prefix={name}-"]
atheris.Setup([sys.argv[0], str(inputs), *flags], harness)
atheris.Fuzz()
