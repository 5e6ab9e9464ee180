"""The programs of word2vec.c, with their own flags, defaults and output."""
