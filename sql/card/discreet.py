"""The user's own names and settings, without what must not be published."""

import re
from collections.abc import Iterable

from newsmill.transforms.base.passwords import without_password
from newsmill.transforms.text.privacy.masks import masked

_USER = re.compile(r"(?<=://)[^\s/]*@")
_PARAMETERS = re.compile(r"((?:://|\w\.\w+/)[^\s?#;'\"]*)[?#;][\w%-]+=[^\s'\"]*")
# As in the private feed of a subscriber.
_TOKEN = re.compile(
    r"(?a)(?<=/)(?=[A-Za-z_-]*\d)(?:(?=[\w-]*[a-z][A-Z])[\w-]{20,}|\w{20,}|[0-9a-f-]{36})"
)
_LOCAL_PATH = re.compile(
    r"(?:file://|s3://|(?<=')/[\w.-]+/|(?<![\w%/.])(?:~/|[A-Za-z]:\\|/(?:home|Users|root|tmp|var|mnt|srv|opt|data|work)/))"
    r"[^\s'\"]*?([^\s'\"/\\]+)(?![^\s'\"])"
)
_IS_A_PATH = re.compile(r"(?:file:|s3:|[~.]{0,2}[/\\]|[A-Za-z]:\\)")


def discreet(texts: Iterable[str]) -> list[str]:
    """
    >>> discreet(["link = 'https://me:pw@a.example/rss?key=1'", "/home/ann/a.txt, a@b.example"])
    ["link = 'https://a.example/rss'", 'a.txt, [EMAIL]']
    """
    return masked(map(_without_secrets, texts))


def feed_names(feeds: Iterable[str]) -> list[str]:
    """A feed that is named by its file has only the file's name.

    >>> feed_names(["s3://own/a.xml", "a.example/rss;id=7", "https://a.example/AbCdEfGh-Ij_123456789/"])
    ['a.xml', 'a.example/rss', 'https://a.example/…/']
    """
    return discreet(file_name(each) if _IS_A_PATH.match(each) else each for each in feeds)


def file_name(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]


def _without_secrets(text: str) -> str:
    text = _PARAMETERS.sub(r"\1", _USER.sub("", without_password(text)))
    return _LOCAL_PATH.sub(r"\1", _TOKEN.sub("…", text) if "://" in text else text)
