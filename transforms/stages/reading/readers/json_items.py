"""JSON that is not one object a line: arrays, and objects spread over several lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.reading.readers.lines import Gathered, Overlong
from newsmill.transforms.stages.reading.readers.streams import cut_short
from newsmill.transforms.stages.reading.rows import CHUNK_BYTES, Chunk

# A line break ends a string too, so that a lost quote does not turn the rest inside out.
_STRING_BODY = rb'(?:[^"\\\n]++|\\.)*+'
_TO_NEXT_BRACKET = re.compile(rb'(?:[^"{}\[\]]++|"%s["\n])*+' % _STRING_BODY, re.DOTALL)
_TO_END_OF_STRING = re.compile(_STRING_BODY, re.DOTALL)
_BETWEEN_ITEMS = b" \t\r\n,\x1a\xef\xbb\xbf"
_KEY = re.compile(rb'"((?:[^"\\]++|\\.)*+)"(\s*:)?')
_USUAL_LISTS = b"articles items entries posts records results rows data".split()


def wrapped_list(head: bytes) -> int | None:
    """Where the articles start in an API's answer or an export, which wrap them in an object.

    >>> wrapped_list(b'{"n": 1, "items": [{}]}'), wrapped_list(b'{"tags": [{}], "title": "a"}')
    (18, None)
    """
    depth, at, keys, lists = 0, 0, [], []
    for text, bracket in _tokens([head]):
        at += len(text)
        if depth == 1:
            keys += [key for key, colon in _KEY.findall(text) if colon]
            if keys and bracket == b"[":
                if keys[-1].lower() in _USUAL_LISTS:
                    return at
                lists.append(at)
        at += len(bracket)
        depth += (bracket in (b"[", b"{")) - (bracket in (b"]", b"}"))
        if bracket and depth <= 0:
            break
    return lists[0] if lists and len(lists) == len(keys) else None


def cut(path: str, blocks: Iterable[bytes], most: int, *, wrapped: bool) -> Iterator[Chunk]:
    """Cut JSON into chunks with an item a line. `wrapped` blocks start at a list in an object."""
    first, size, lines = 1, 0, []
    for number, item in enumerate(_items(path, blocks, most, wrapped), 1):
        if isinstance(item, bytes):
            lines.append(item.replace(b"\n", b" "))
            size += len(item)
        if isinstance(item, Overlong) or size >= CHUNK_BYTES:
            yield Chunk("json lines", "item", first, b"\n".join(lines))
            first, size, lines = number + 1, 0, []
        if isinstance(item, Overlong):
            yield item.chunk("item", number)
    if lines:
        yield Chunk("json lines", "item", first, b"\n".join(lines))


def _items(
    path: str, blocks: Iterable[bytes], most: int, wrapped: bool
) -> Iterator[bytes | Overlong]:
    """Split JSON into items by counting brackets. Whether one is valid is found on parsing it."""
    pending, depth, in_list, count = Gathered(most), 0, False, 0
    tokens = _tokens(blocks)
    for text, bracket in tokens:
        pending.add(text)
        if not bracket:
            continue
        if depth == 0:
            stray = pending.take()
            if isinstance(stray, Overlong) or (stray := stray.strip(_BETWEEN_ITEMS)):
                yield stray
            if bracket == (b"]" if in_list else b"["):
                in_list = not in_list
                if wrapped and not in_list:
                    return _check_the_rest(path, tokens)
                continue
            if bracket in b"]}":
                raise cut_short(path, f"a bracket after item {count:,} closes nothing.")
        pending.add(bracket)
        depth += 1 if bracket in b"[{" else -1
        if depth == 0:
            count += 1
            yield pending.take()
    rest = pending.take()
    if depth or in_list:
        raise cut_short(path, f"the JSON is not closed after item {count:,}.")
    if isinstance(rest, Overlong) or (rest := rest.strip(_BETWEEN_ITEMS)):
        yield rest
    return None


def _check_the_rest(path: str, tokens: Iterator[tuple[bytes, bytes]]) -> None:
    brackets = b"".join(bracket for _, bracket in tokens)
    depths = list(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets))
    if b"[{" in brackets or -1 in depths[:-1]:
        raise InputError(
            f"{path} holds several lists of objects. Save the articles alone, as one JSON array."
        )
    if -1 not in depths:
        raise cut_short(path, "the JSON is not closed.")


def _tokens(blocks: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each bracket outside strings, with the text before it; no bracket where a block ends."""
    in_string, carried = False, b""
    for block in blocks:
        block, carried, at = carried + block, b"", 0
        while at < len(block):
            found = (_TO_END_OF_STRING if in_string else _TO_NEXT_BRACKET).match(block, at)
            assert found, "both patterns match the empty string"
            stop, at = block[found.end() : found.end() + 1], found.end() + 1
            if stop in (b'"', b"\n"):
                in_string = not in_string
                yield found[0] + stop, b""
            elif stop == b"\\":
                carried = stop
                yield found[0], b""
            else:
                yield found[0], stop
