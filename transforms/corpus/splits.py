"""Which split an article goes to."""

import numpy as np
import numpy.typing as npt

from newsmill.transforms.settings.corpus import SplitSettings

SPLITS = ("train", "val", "test")


def hashed_splits(keys: npt.NDArray[np.uint8], shares: SplitSettings) -> npt.NDArray[np.int64]:
    """The split of each key, as an index into `SPLITS`.

    It comes from the key's last bytes, and so is independent of how keys sort.
    `test` and `val` lie at opposite ends, so that resizing one leaves the other alone.
    """
    positions = keys[:, -6:] @ 256.0 ** -np.arange(1, 7)
    return np.select([positions < shares.test, positions >= 1 - shares.val], [2, 1])
