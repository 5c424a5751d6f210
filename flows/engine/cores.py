"""How many cores this process may really use."""

import math
import os

_CONTAINER_LIMIT = "/sys/fs/cgroup/cpu.max"


def usable_cores(limit_file: str = _CONTAINER_LIMIT) -> int:
    """The number of cores within CPU affinity and a container's quota. Beam ignores both."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    try:
        with open(limit_file) as limit:
            quota, period = map(int, limit.read().split())
    except (OSError, ValueError):  # no container, or the quota is "max"
        return cores
    return min(cores, math.ceil(quota / period))
