"""Lines that are the title of another article on the same site: links, wherever they stand."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from newsmill.transforms.base import hashing
from newsmill.transforms.base.columns import hashes
from newsmill.transforms.stages.furniture.entries import Entry, Place
from newsmill.transforms.stages.furniture.headlines import TITLES_NEEDED, is_a_headline
from newsmill.transforms.stages.furniture.words import Span
from newsmill.transforms.text.fold import fold

ANY_TITLE = "⟨titles of other articles⟩"
# The leading bits of each `title_key`, combined with its `site_key`, in order.
TITLES = pa.schema({"key": pa.uint64()})

_LONGEST_BYTES = 300
_STOPS = (b".", "。".encode())
_BULLETS = "-–•・*●■▶►→> "


def judge_links(titles: Sequence[str], texts: Sequence[str]) -> Iterator[Entry]:
    """An entry if several of these stories have another's title as a line."""
    known = set(filter(is_a_headline, titles))
    stories = sum(
        _are_several(body)
        and not known.isdisjoint({line.lstrip(_BULLETS) for line in body} - {title})
        for title, body in zip(titles, (text.split("\n")[1:] for text in texts), strict=True)
    )
    if stories >= TITLES_NEEDED:
        yield Entry(ANY_TITLE, Place.LIST, stories)


def title_table(articles: Iterable[pa.Table], scopes: hashes.Words) -> pa.Table:
    """The table `TITLES` for those articles whose feed or site is among `scopes`."""
    keys = [scopes[:0]]
    for some in articles:
        some = some.filter(some["title_key"].is_valid())
        feeds, sites = some["feed_key"].to_numpy(), some["site_key"].to_numpy()
        is_wanted = np.isin(feeds, scopes) | np.isin(sites, scopes)
        keys.append((hashes.leading_words(some["title_key"]) ^ sites)[is_wanted])
    return pa.table([np.sort(np.concatenate(keys))], schema=TITLES)


class Titles:
    def __init__(self, table: pa.Table) -> None:
        self._keys = table["key"].to_numpy().data

    def lines_in(
        self, data: bytes, body: Span, site: int, endings: Sequence[str]
    ) -> Iterator[Span]:
        """The lines of a body that are titles, with or without one of the site's `endings`."""
        lines, start = data[body.start : body.end].split(b"\n"), body.start
        for line in lines if _are_several(lines) else ():
            if len(line) < _LONGEST_BYTES and not line.endswith(_STOPS):
                text = line.decode().lstrip(_BULLETS)
                if is_a_headline(text) and any(self._has(site, text + e) for e in ("", *endings)):
                    yield Span(start, start + len(line))
            start += len(line) + 1

    def _has(self, site: int, title: str) -> bool:
        key = int.from_bytes(hashing.key(fold(title))[:8], "little") ^ site
        at = bisect(self._keys, key)
        return at > 0 and self._keys[at - 1] == key


def _are_several(lines: Sequence[str | bytes]) -> bool:
    """A body of one line is a summary, even if that is another version's title."""
    return sum(map(bool, lines)) > 1
