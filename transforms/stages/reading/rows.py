"""What every kind of source hands over."""

import re
from typing import NamedTuple

from newsmill.transforms.stages.reading.columns import Layout

# Sources are cut into chunks of about this size, which cores then share.
CHUNK_BYTES = 2 << 20

_LINE_ENDING = re.compile(r"(?<!\r)\r++\n|\r")


class Row(NamedTuple):
    """One row of a source. `fields` are those that have a value, as `tidy` text.

    A row with a `fault` is malformed, or else too long to be parsed. Its `raw_hash` stands for
    whatever could not be put into fields. `former` are the fields as release 0.1 read them.
    """

    number: int
    fields: dict[str, str]
    layout: Layout = Layout({})
    fault: str | None = None
    raw_hash: str = ""
    too_long: bool = False
    former: dict[str, str] | None = None


class Chunk(NamedTuple):
    """Some rows of a source, not yet parsed. `form` names their parser.

    Cutting a source is sequential and cheap; parsing is dear, and happens a chunk at a time.
    `misread` is the source's encoding and the one that release 0.1 took it for, if they differ.
    """

    form: str
    row_noun: str
    first_row: int
    data: bytes
    notes: tuple[str, ...] = ()
    misread: tuple[str, ...] = ()


def tidy(value: str) -> str:
    r"""A value without what a trip through a database, XML or Windows would change anyway.

    It decides every `doc_id`, so it must stay as it is.

    >>> tidy(" a\r\nb\rc\0\n")
    'a\nb\nc'
    """
    if "\0" in value:
        value = value.replace("\0", "")
    if "\r" in value:
        plain = value.replace("\r\n", "\n")
        value = _LINE_ENDING.sub("\n", value) if "\r" in plain else plain
    return value.strip()
