"""Joining words that go together, such as new york, into single tokens."""

from w2v.phrases.frozen import FrozenPhrases
from w2v.phrases.learning import Phrases
from w2v.phrases.scoring import npmi_scorer, original_scorer

Phraser = FrozenPhrases
ENGLISH_CONNECTOR_WORDS = frozenset(
    {"a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without"}
)
"""Words that may stand inside a phrase without counting, as in bank of america."""

__all__ = ["ENGLISH_CONNECTOR_WORDS", "FrozenPhrases", "Phraser", "Phrases", "npmi_scorer", "original_scorer"]
