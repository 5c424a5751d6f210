"""What a Dask worker imports and tunes once. Importing this changes the whole process.

A run does so as it checks the workers, unless `dask worker --preload` has named this module.
"""

import pyarrow as pa

from newsmill.flows.engine.fork_server import MMAP_BYTES, TRIM_BYTES
from newsmill.flows.engine.heap import keep_freed_memory
from newsmill.flows.engine.imports import import_stages

# As the fork server's environment does. Dask's nanny has glibc give back each 64 kB that is freed.
keep_freed_memory(largest_block=MMAP_BYTES, in_all=TRIM_BYTES)
pa.set_memory_pool(pa.system_memory_pool())
import_stages()
