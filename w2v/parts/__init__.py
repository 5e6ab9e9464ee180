"""Words made of parts, which are character n-grams or attributes. Nothing here knows about tables or training."""
