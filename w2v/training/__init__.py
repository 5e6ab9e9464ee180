"""Threads, schedule and output weights. Nothing here knows about files or queries."""
