"""The fork server: it imports Beam once, and all workers fork from it. Cheap to import."""

import multiprocessing
import os
from functools import cache
from multiprocessing import forkserver

CONTEXT = multiprocessing.get_context("forkserver")
# glibc maps blocks of this size apart, and keeps this much of what was freed.
MMAP_BYTES, TRIM_BYTES = 32 << 20, 96 << 20

_PRELOADED = ["newsmill.flows.engine.preload"]
# One heap that keeps what a batch has freed: each page that is given back costs a fault later.
_ALLOCATORS = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(MMAP_BYTES),
    "MALLOC_TRIM_THRESHOLD_": str(TRIM_BYTES),
}


def preload(module: str) -> None:
    """Have the fork server import this module too. It has no effect after `warm_up`."""
    if module not in _PRELOADED:
        _PRELOADED.append(module)


@cache
def warm_up() -> None:
    """Start the fork server in the background, once."""
    CONTEXT.set_forkserver_preload(_PRELOADED)
    ours = {name: value for name, value in _ALLOCATORS.items() if name not in os.environ}
    os.environ.update(ours)
    # It inherits our standard error, where Beam would complain about Google's libraries.
    terminal = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        forkserver.ensure_running()
    finally:
        os.dup2(terminal, 2)
        os.close(terminal)
        for name in ours:
            del os.environ[name]
