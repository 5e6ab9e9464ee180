"""Turning any input into a stream of numbered tokens.

`inputs` chooses a `Source` for what the user passed, and a source yields the corpus in pieces. `census` counts their
words, and `epochs` renumbers their tokens by the vocabulary's rows for training.
"""
