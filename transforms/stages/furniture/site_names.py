"""A site's name after its titles."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from newsmill.transforms.settings.corpus import BoilerplateSettings
from newsmill.transforms.stages.furniture.entries import STORY, Entry, Place
from newsmill.transforms.text.fold import fold

_SEPARATOR = re.compile(" [-–—·•»«:/]:? | ?[|｜：－―／] ?| ?[（【](?=.{1,30}[）】]$)")
_SIGN = re.compile("[-–—·•»«:/] |[|｜：－―／）】]")
_LONGEST = 100
_NO_LETTER = re.compile(r"[\W_]+")


def judge_titles(
    titles: Sequence[str], site: str, settings: BoilerplateSettings
) -> Iterator[Entry]:
    """The endings that are no part of a headline.

    A dash also comes before "report" or "live". So the ending must be the site's name, or close
    most titles, or follow a bar.
    """
    endings = Counter(
        title[at:] for title in titles if _SIGN.search(title) for at in _separators(title)
    )
    name = _letters(site.partition(".")[0])
    for ending, stories in endings.most_common():
        if stories < settings.min_count:
            return
        own = _letters(ending)
        is_name = min(len(own), len(name)) > 2 and (own.startswith(name) or own in name)
        has_bar = ending.lstrip()[0] in "|｜" and stories >= settings.least(len(titles))
        if is_name or has_bar or 2 * stories > len(titles):
            yield Entry(STORY + ending, Place.TITLE, stories)


def without_site_name(title: str, endings: tuple[str, ...]) -> str:
    """A title without the longest of these endings.

    >>> without_site_name("Pier - at last - Town - Notes", (" - Notes", " - Town - Notes"))
    'Pier - at last'
    """
    return min(filter(None, map(title.removesuffix, endings)), key=len, default=title)


def _separators(title: str) -> list[int]:
    return [found.start() for found in _SEPARATOR.finditer(title, max(1, len(title) - _LONGEST))]


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", fold(text)).removeprefix("the")
