"""The back end for many machines. `w2v.distributed` is its public front.

`shares` divides the corpus, and `cluster` connects to Ray. On the driver, `crew` directs a `replica` on each worker.
The replicas train in rounds, and after each round they merge the rows that `exchange` says are due.
"""
