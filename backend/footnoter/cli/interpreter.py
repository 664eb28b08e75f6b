"""Python's own settings, for a process that serves many at once."""

import gc


def tune_for_serving() -> None:
    """Call once everything is imported and built."""
    # A full collection stops every thread, and would spend most of its time on modules that never die.
    gc.freeze()
    # At the usual 700, most of what a run makes is looked at several times while the run is still going.
    gc.set_threshold(20_000, 3, 10)
