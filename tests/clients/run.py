"""Run each real client of gensim in programs.py, unchanged: once on gensim and once on w2v.

Usage: python -m tests.clients.run WHEEL [CLIENT ...]
"""

import os
import subprocess
import sys
import tempfile

from tests.clients import programs

TOLERANCE = 0.05


def run_client(wheel, client):
    _, package, needs, _ = programs.CLIENTS[client]
    with tempfile.TemporaryDirectory() as packages, tempfile.TemporaryDirectory() as folder:
        # The client's packages go in front of this environment's, which include gensim, and leave those as they are.
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", packages]
        if needs:
            subprocess.run([*install, "--no-warn-conflicts", *needs], check=True)
        subprocess.run([*install, "--upgrade", "--no-deps", wheel, *package.split()], check=True)
        options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": packages}, "stdout": subprocess.PIPE, "text": True}
        results = {}
        for library in ("gensim", "w2v"):
            printed = subprocess.run([sys.executable, programs.__file__, client, library], check=True, **options).stdout
            for job, seconds, score in (
                line.split("\t")[1:] for line in printed.splitlines() if line.startswith("result\t")
            ):
                results.setdefault(job, []).extend([float(seconds), float(score)])
    assert results
    for job, (their_time, their_score, our_time, our_score) in results.items():
        print(f"| {job} | {their_time:.2f} s | {our_time:.2f} s | {their_score:.3f} | {our_score:.3f} |", flush=True)
        assert our_score >= their_score - TOLERANCE


if __name__ == "__main__":
    print("| client | time, gensim | time, w2v | result, gensim | result, w2v |\n| --- | --- | --- | --- | --- |")
    for name in sys.argv[2:] or programs.CLIENTS:
        run_client(sys.argv[1], name)
