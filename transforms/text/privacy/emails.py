"""E-mail addresses."""

import re
from collections.abc import Iterator

from newsmill.transforms.text.privacy.surroundings import Span, before

_LETTER = "A-Za-z0-9À-ÖØ-öø-ž"
# An @ or an (at). A search is several times faster if its pattern opens with a set of characters.
_AT = r"[@\[({](?:(?<=@)|(?<!@)(?i:at|ät)[\])}] ?)"
_DOT = r"(?:\.| ?(?i:[\[({](?:dot|punkt|point)[\])}]) ?)"
_LABELS = rf"(?:[{_LETTER}][{_LETTER}\-]{{0,62}}{_DOT}){{1,8}}"
# An ending in one case is preferred, so that a sentence which follows at once keeps its first word.
_FROM_THE_AT = re.compile(
    rf"{_AT}(?![0-9]+\.[0-9])"
    rf"(?:{_LABELS}([a-z]{{2,24}}|[A-Z]{{2,24}})|{_LABELS}([A-Z][a-z]{{1,3}}))(?![a-z])"
)
_APOSTROPHE = r"(?<=[OoDd])(?<![A-Za-zÀ-ž].)['’](?=[A-Za-z])"
_NAME = re.compile(rf"[{_LETTER}_](?:[{_LETTER}_%+\-]|\.(?!\.\.)|{_APOSTROPHE})*\Z")
_MOST_NAME = 64
# As in logo@2x.png and getty@tty1.service.
_NO_DOMAIN = re.compile(
    "(?i)png|jpe?g|gif|webp|svg|avif|js|css|json|ts|html|pdf|txt|ya?ml|toml|service"
)
# A handle such as @ann@social.example, or the user of an address such as ssh://git@host.example.
_NO_MAILBOX = re.compile(r"(?:@|://(?:[!-.0-~]*:)?)\Z")
_REMOTE_PATH = re.compile(r":[\w.~-]*/")


def emails(text: str) -> Iterator[Span]:
    """
    >>> text = "詳細はann.lee@news.exampleまで。 @ann@social.example logo@2x.png"
    >>> [text[start:end] for start, end in emails(text)]
    ['ann.lee@news.example']
    """
    done = 0
    for domain in _FROM_THE_AT.finditer(text):
        end = domain.start()
        end -= text[end] != "@" and text[end - 1 : end] == " "
        name = _NAME.search(text, max(done, end - _MOST_NAME), end)
        if not name or _NO_DOMAIN.fullmatch(domain[1] or domain[2]):
            continue
        if _NO_MAILBOX.search(before(text, name.start())) or _REMOTE_PATH.match(text, domain.end()):
            continue
        yield name.start(), (done := domain.end())
