"""All that exists only so that programs and files made for gensim or word2vec.c work unchanged.

`gensim_files`, `gensim_phrases` and `gensim3_names` are small adapters that w2v's own classes call. `gensim_patch`,
`word2vec_c` and `commands` are built on top of those classes. This file imports neither kind, so imports run one way.
"""
