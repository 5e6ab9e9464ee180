"""A pytest plugin that runs gensim's own tests on w2v."""

import w2v

w2v.patch_gensim()
