"""All that exists only so that programs written for gensim or word2vec.c run unchanged."""
