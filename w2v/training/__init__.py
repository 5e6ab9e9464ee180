"""Training as a function of explicit values. Nothing here knows about the model classes.

`spec` says what to compute, `run` says at what learning rate, and `loop` has a `backend` compute it epoch by epoch.
`tuning` holds the numbers that were found by measurement.
"""
