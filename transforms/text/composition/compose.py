"""One text from title, description and content, with each thing said once."""

from typing import NamedTuple

from newsmill.transforms.text.composition.cuts import without_cut_mark
from newsmill.transforms.text.composition.overlap import said_once
from newsmill.transforms.text.composition.title import with_title, without_title_before_excerpt
from newsmill.transforms.text.plain.field import read_field
from newsmill.transforms.text.rules import footers, read_more

# Raise this when any text rule changes its result.
VERSION = 2

ENDING_CUE = f"{footers.CUE}|{read_more.CUE}"


class Cleaned(NamedTuple):
    """`fields` are the three raw fields as plain text, before anything is left out of them."""

    title: str
    text: str
    fields: tuple[str, str, str]
    had_markup: bool


def clean_article(title: str, description: str, content: str) -> Cleaned:
    r"""The clean title and the whole text, from the three raw fields.

    >>> clean_article("朝市が復活", "五年ぶりに開か…", "<p>五年ぶりに開かれた。</p>").text
    '朝市が復活\n五年ぶりに開かれた。'
    """
    is_copy = content == description
    title, in_title = read_field(title)
    description, in_description = read_field(description)
    content, in_content = (description, False) if is_copy else read_field(content)
    fields = (title, description, content)
    return Cleaned(title, from_fields(*fields), fields, in_title or in_description or in_content)


def from_fields(title: str, description: str, content: str, folded: str | None = None) -> str:
    """The whole text, from fields that are plain text. `folded` is `comparable(content)`."""
    # Before footers go, since the cut may lie inside one.
    if content and content.startswith(without_cut_mark(description)):
        description = ""
    description, body = without_endings(description, title), without_endings(content, title)
    return compose(title, description, body, folded if body == content else None)


def compose(title: str, description: str, content: str, folded: str | None = None) -> str:
    r"""Join clean fields by line breaks, leaving out what another already says.

    >>> compose("Bridge reopens", "", "Bridge reopens after repairs.")
    'Bridge reopens after repairs.'
    >>> compose("Art", "A summary.", "Artists met.")
    'Art\nA summary.\nArtists met.'
    """
    if description and content:
        parts = said_once(
            without_title_before_excerpt(description, title, content), content, folded
        )
    else:
        parts = [description or content] if description or content else []
    return "\n".join(with_title(title, parts))


def without_endings(body: str, title: str) -> str:
    return body and read_more.without_read_more(footers.without_footer(body, title), title)
