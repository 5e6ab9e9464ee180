"""Any input, as one stream of counted tokens."""
