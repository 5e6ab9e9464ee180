"""Converting the counts of a `Phrases` that gensim saved into w2v's tables."""

from collections.abc import Mapping

from w2v.arrays import Key
from w2v.phrases.counts import Parts, PhraseCounts, splits


def counts_from_gensim(
    vocab: Mapping[str, int], tokens: int, delimiter: str, connectors: frozenset[Key]
) -> PhraseCounts:
    """Separate words from joined pairs, which gensim keeps in one dict.

    An entry is taken for a pair if the words on both sides of a delimiter are entries too.

    Args:
        vocab: gensim's count of each word and each joined pair.
        tokens: How many tokens gensim counted.
        delimiter: What stands between the words of a pair.
        connectors: The words that may stand inside a phrase.

    Returns:
        Counts that give the same scores.
    """
    words: dict[str, int] = {}
    pairs: dict[Parts, int] = {}
    for entry, count in vocab.items():
        readings = [parts for parts in splits(entry, delimiter, connectors) if parts[0] in vocab and parts[-1] in vocab]
        pairs.update(dict.fromkeys(readings, count))
        words.update({word: vocab[word] for parts in readings for word in (parts[0], parts[-1])} or {entry: count})
    counts = PhraseCounts(connectors)
    counts.add(words, pairs)
    counts.tokens, counts.surplus = tokens, len(counts) - len(vocab)
    return counts
