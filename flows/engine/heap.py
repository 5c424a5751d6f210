"""glibc's allocator, tuned from within a running process."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory(*, largest_block: int, in_all: int) -> None:
    """Have this many bytes used again, as each page that is given back costs a fault later."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_TRIM_THRESHOLD, in_all)
        mallopt(_M_MMAP_THRESHOLD, largest_block)
