"""Python's garbage collector, set for catdif's own processes. The Python interface leaves it alone."""

import atexit
import gc


def collect_seldom() -> None:
    """Walking the libraries' objects again and again, and once more at exit, is a third of a short job."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
