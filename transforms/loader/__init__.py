"""Reading a corpus for training. The names here are public; the submodules are internal."""

from newsmill.transforms.loader.batches import Batch, Loader
from newsmill.transforms.loader.selection import shard_paths

__all__ = ["Batch", "Loader", "shard_paths"]
