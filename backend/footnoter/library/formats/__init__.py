"""Reads every format but PDF. Only `detection` and what it imports run outside a worker process."""
