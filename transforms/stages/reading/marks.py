"""What a reader knows about a row beyond its values."""

from enum import IntFlag, auto

import numpy as np
import pyarrow as pa

from newsmill.transforms.base.columns.texts import Flags


class Mark(IntFlag):
    NONE = 0
    # The source declares the field to be plain text, so that a tag in it is only quoted.
    PLAIN_TITLE = auto()
    PLAIN_DESCRIPTION = auto()
    PLAIN_CONTENT = auto()
    # The language is the whole feed's, not the item's own.
    LANGUAGE_OF_FEED = auto()
    # The label comes from a column that is no part of `doc_id`.
    DATE_OUTSIDE_ID = auto()
    FEED_OUTSIDE_ID = auto()


PLAIN = {
    "title": Mark.PLAIN_TITLE,
    "description": Mark.PLAIN_DESCRIPTION,
    "content": Mark.PLAIN_CONTENT,
}
OUTSIDE_ID = {"published": Mark.DATE_OUTSIDE_ID, "feed": Mark.FEED_OUTSIDE_ID}


def marked(marks: pa.Array | pa.ChunkedArray, mark: Mark) -> Flags:
    return np.array(marks.to_numpy() & int(mark) != 0)
