"""Lines that are the title of another article on the same site: links, wherever they stand."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from newsmill.transforms.base import hashing
from newsmill.transforms.base.columns import hashes
from newsmill.transforms.stages.furniture.entries import STORY, Entry, Place
from newsmill.transforms.stages.furniture.headlines import TITLES_NEEDED, is_a_headline
from newsmill.transforms.stages.furniture.words import Span
from newsmill.transforms.text.fold import fold

ANY_TITLE = "⟨titles of other articles⟩"
# The leading bits of each `title_key`, combined with its `site_key`, in order.
TITLES = pa.schema({"key": pa.uint64()})

_LINE = re.compile(rb"(?m)^.{16,300}(?<!\.)$")
_BULLETS = "-–•・*●■▶►→> "


def judge_links(titles: Sequence[str], texts: Sequence[str]) -> Iterator[Entry]:
    """An entry if several of these stories have another's title as a line."""
    known = set(filter(is_a_headline, titles))
    stories = sum(
        not known.isdisjoint({line.lstrip(_BULLETS) for line in text.split("\n")[1:]} - {title})
        for title, text in zip(titles, texts, strict=True)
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
        self._keys = table["key"].to_numpy()

    def lines_in(self, data: bytes, body: Span, site: int, special: set[str]) -> Iterator[Span]:
        """The lines of a body that are titles. `special` has the endings that those may have."""
        endings = ["", *(line.removeprefix(STORY) for line in special if line.startswith(STORY))]
        for line in _LINE.finditer(data, *body):
            text = line[0].decode().lstrip(_BULLETS)
            is_all = line.start() <= body.start + 1 and line.end() == body.end
            if not is_all and is_a_headline(text) and self._has(site, text, endings):
                yield Span(*line.span())

    def _has(self, site: int, text: str, endings: list[str]) -> bool:
        digests = (hashing.key(fold(text + ending))[:8] for ending in endings)
        keys = np.frombuffer(b"".join(digests), "<u8") ^ np.uint64(site)
        return bool((self._keys.searchsorted(keys, "right") > self._keys.searchsorted(keys)).any())
