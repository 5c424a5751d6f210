"""A check that is made before each file is written, for work that may have been called off.

Only a file system needs it: in a bucket, no two attempts at a run share a file.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_CHECK: ContextVar[Callable[[], None] | None] = ContextVar("fence", default=None)


@contextmanager
def fenced(check: Callable[[], None]) -> Iterator[None]:
    """In this thread, no file is begun or given its name while `check` raises."""
    outer = _CHECK.set(check)
    try:
        yield
    finally:
        _CHECK.reset(outer)


def check_fence() -> None:
    if check := _CHECK.get():
        check()
