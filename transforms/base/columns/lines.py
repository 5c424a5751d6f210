"""The lines of a column of texts, as a column that shares the texts' memory."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.compiled import Integers, texts_of, utf8_of


class Lines(NamedTuple):
    r"""Lines, each with the line breaks after it. Text `n` has those from `starts[n]` on.

    >>> lines = Lines.of(pa.array(["a\n\nb", "", "c"]))
    >>> lines.texts.to_pylist(), lines.starts.tolist(), lines.joined().to_pylist()
    (['a\n\n', 'b', 'c'], [0, 2, 2, 3], ['a\n\nb', '', 'c'])
    """

    texts: pa.Array
    starts: Integers

    @classmethod
    def of(cls, texts: pa.Array) -> Self:
        data, bounds = utf8_of(texts)
        ends = np.flatnonzero(data[:-1] == ord("\n")) + 1
        edges = np.sort(np.concatenate([ends[data[ends] != ord("\n")], bounds]), kind="stable")
        edges = edges[np.diff(edges, prepend=-1) > 0]
        return cls(texts_of(data, edges), edges.searchsorted(bounds))

    def rows(self, lines: Integers) -> Integers:
        """The text that each of these lines belongs to."""
        return self.starts.searchsorted(lines, "right") - 1

    def joined(self) -> pa.Array:
        data, bounds = utf8_of(self.texts)
        return texts_of(data, bounds[self.starts])
