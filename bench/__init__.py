"""Benchmarks of w2v beside gensim. Run each as `python -m bench.NAME`."""
