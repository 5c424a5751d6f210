"""Reading a corpus for training. These names are public; the code is in `tools.loader`."""

from newsmill.transforms.tools.loader.batches import Batch, Loader
from newsmill.transforms.tools.loader.selection import shard_paths

__all__ = ["Batch", "Loader", "shard_paths"]
