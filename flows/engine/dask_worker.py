"""What a Dask worker imports and tunes once. Importing this changes the whole process.

A run does so as it checks the workers, unless `dask worker --preload` has named this module.
"""

import ctypes
import sys

import pyarrow as pa

from newsmill.flows.engine.fork_server import MMAP_BYTES, TRIM_BYTES
from newsmill.flows.engine.imports import import_stages

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

# As the fork server's environment does. Dask's nanny has glibc give back each 64 kB that is freed.
if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
    mallopt(_M_TRIM_THRESHOLD, TRIM_BYTES)
    mallopt(_M_MMAP_THRESHOLD, MMAP_BYTES)
pa.set_memory_pool(pa.system_memory_pool())
import_stages()
