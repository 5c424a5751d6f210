"""What a reader is."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from newsmill.transforms.settings.source import SourceSettings
from newsmill.transforms.stages.reading.columns import Mapper
from newsmill.transforms.stages.reading.readers.database import Database
from newsmill.transforms.stages.reading.row_table import RowTable
from newsmill.transforms.stages.reading.rows import Chunk, Row


class Head(NamedTuple):
    """The start of a file, unpacked. `is_named` if the user named this file and not its folder."""

    data: bytes
    text: str
    is_named: bool
    settings: SourceSettings


class Parser(NamedTuple):
    """Makes rows of the chunks whose `form` it has.

    `parse_whole` is a shortcut that gives the same rows a column at a time, or None if it cannot.
    """

    form: str
    parse: Callable[[bytes, int, Mapper], Iterator[Row]]
    parse_whole: Callable[[bytes, int, Mapper], RowTable | None] | None = None


class Reader(NamedTuple):
    """A kind of source. For a file format it can `cut` chunks, and for a database `connect`.

    A file is of this kind if its name has one of `endings`. If it has one of `doubtful_endings`, or
    the user names it, its start decides: the first reader that `recognizes` it takes it.
    Chunks that `tables.cut` makes need no `parsers`.
    """

    kind: str
    endings: tuple[str, ...] = ()
    doubtful_endings: tuple[str, ...] = ()
    recognizes: Callable[[Head], object] = lambda head: False
    cut: Callable[[str, SourceSettings], Iterator[Chunk]] | None = None
    parsers: tuple[Parser, ...] = ()
    # Takes the path or address, the timeout in seconds, and the snapshot to read, if any.
    connect: Callable[[str, int, str], AbstractContextManager[Database]] | None = None
