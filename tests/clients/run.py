"""Run a real client of gensim, unchanged, in a venv of its own: once on gensim and once on w2v.

Usage: python -m tests.clients.run WHEEL [CLIENT ...]
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

REQUIREMENTS = {
    "node2vec": ["node2vec", "numpy==1.26.*", "scikit-learn", "setuptools<80"],
    "pecanpy": ["pecanpy", "numpy==1.26.*", "scikit-learn", "networkx"],
    "nlpaug": ["nlpaug", "gensim"],
    "librecommender": [
        "LibRecommender",
        "numpy==1.26.*",
        "pandas<3",
        "scikit-learn",
        "tensorflow-cpu==2.15.*",
        "torch==2.13.0",
    ],
}
BY_DEFAULT = ["node2vec", "pecanpy", "nlpaug"]
TOLERANCE = 0.05


def run_client(wheel, client):
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=False, symlinks=True)
        python = Path(folder, "bin", "python")
        install = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
        subprocess.run([*install, Path(wheel).resolve(), *REQUIREMENTS[client]], check=True)
        results = {}
        for library in ("gensim", "w2v"):
            command = [python, Path(__file__).resolve().with_name("programs.py"), client, library]
            printed = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout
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
    for name in sys.argv[2:] or BY_DEFAULT:
        run_client(sys.argv[1], name)
