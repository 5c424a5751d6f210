"""What the words of a statement say: whether it is complete, and where it would write."""

import os
import re

import duckdb

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError

_WRAPPERS = ("explain", "analyze", "analyse", "verbose", "prepare", "(")
# The words after which each statement that writes files names its target.
_BEFORE_TARGET = {
    "copy": ("to",),
    "export": ("to", "database"),
    "attach": ("database", "exists", "attach"),
}
_PLAIN_TEXT = re.compile(r"'((?:[^']|'')*)'")


def is_complete(text: str) -> bool:
    """
    >>> [is_complete(text) for text in ("SELECT 1; -- one", "SELECT ';", "SELECT 1 -- ;")]
    [True, False, False]
    """
    return _words(text)[-1:] == [";"]


def is_blank(text: str) -> bool:
    return not _words(text)


def refuse_writing_to(root: str, statement: str) -> None:
    """A guard against slips, not a sandbox: DuckDB has no read-only mode for a folder."""
    outermost, *inner = _levels(_words(statement))
    while outermost and outermost[0].lower() in _WRAPPERS:
        del outermost[: 3 if outermost[0].lower() == "prepare" else 1]
    # A WITH clause can hold a COPY.
    for words in [outermost, *(each for each in inner if each and each[0].lower() == "copy")]:
        if (path := _target(words)) and _overlaps(root, path):
            raise InputError(
                f"{words[0].upper()} could change the corpus at {path}. "
                "Name a local path outside its folder."
            )


def _target(words: list[str]) -> str | None:
    lowered = [word.lower() for word in words]
    # This one copies between databases, which were checked when they were attached.
    if not words or lowered[:3] == ["copy", "from", "database"]:
        return None
    for marker in _BEFORE_TARGET.get(lowered[0], ()):
        if marker in lowered[:-1]:
            if text := _PLAIN_TEXT.fullmatch(words[lowered.index(marker) + 1]):
                return None if text[1] == ":memory:" else text[1].replace("''", "'")
            raise InputError(f"Give {words[0].upper()} its path as plain text in single quotes.")
    return None


def _overlaps(root: str, path: str) -> bool:
    """A folder above the corpus counts too, since COPY's OVERWRITE empties it."""
    if storage.is_remote(root):
        # DuckDB can write nowhere in a bucket.
        return storage.is_remote(path.lower())
    # A path may have a prefix, as in duckdb:corpus/x or file:///corpus/x.
    spellings = {path, re.sub(r"^\w+:(//(localhost)?)?", "", path)}
    targets = [os.path.realpath(os.path.expanduser(each)) for each in spellings]
    # A sub-folder may be a link to another disk.
    ours = [os.path.realpath(f"{root}/{name}") for name in (".", *storage.names_in(root))]
    return any(os.path.commonpath([a, b]) in (a, b) for a in targets for b in ours)


def _words(text: str) -> list[str]:
    # A terminal in another encoding gives characters that UTF-8 cannot hold.
    data = text.encode(errors="replace")
    tokens = duckdb.tokenize(data.decode())
    ends = [start for start, _ in tokens[1:]] + [len(data)]
    return [
        data[start:end].decode().strip()
        for (start, kind), end in zip(tokens, ends, strict=False)
        if kind != duckdb.token_type.comment
    ]


def _levels(words: list[str]) -> list[list[str]]:
    """The words outside brackets, then those in each pair. A `(` stands for what was taken out.

    >>> _levels(list("a(b(c))d"))
    [['a', '(', 'd'], ['b', '('], ['c']]
    """
    levels: list[list[str]] = [[]]
    open_levels = levels[:]
    for word in words:
        if word == ")" and len(open_levels) > 1:
            open_levels.pop()
            continue
        open_levels[-1].append(word)
        if word == "(":
            levels.append([])
            open_levels.append(levels[-1])
    return levels
