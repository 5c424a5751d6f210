"""Where an article comes from: its feed and its site, by which furniture is learnt."""

import re

from xxhash import xxh3_64_intdigest

# The last two labels of a host, or three under a country's own category such as co.uk.
_SITE = re.compile(r"[^.]+\.(?:(?:com?|org?|net?|ac|edu?|g[ov]|gov|gouv|ad|gr|lg)\.\w\w|\D[^.]*)$")


def host_name(canonical_link: str) -> str:
    return canonical_link.partition("/")[0].partition("?")[0]


def feed_name(feed: str | None, canonical_link: str) -> str:
    """The name of an article's feed, or its link's host if it has none."""
    return feed or host_name(canonical_link)


def site_name(canonical_link: str) -> str:
    """The domain of a link, or "" if it has none.

    >>> [site_name(link) for link in ("news.port.example/a", "sport.port.co.jp", "/2026/pier")]
    ['port.example', 'port.co.jp', '']
    """
    host = host_name(canonical_link)
    found = _SITE.search(host[-253:])
    return found[0] if found else host


def name_key(name: str) -> int:
    return xxh3_64_intdigest(name.encode(), seed=1)
