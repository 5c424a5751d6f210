"""From one raw field of a feed item to plain text."""

import re

from newsmill.transforms.text.plain import (
    aozora,
    characters,
    entities,
    html,
    markup,
    scripts,
    stripped,
)
from newsmill.transforms.text.plain.characters import mend_characters, tidy_spacing

# Matches every field that is not plain text already.
CUE = "|".join(each.CUE for each in (aozora, characters, entities, markup, scripts, stripped))

# Matches every field that `unescaped` would change.
ESCAPED_CUE = "&(?:amp;)*(?:lt|LT|#0*60|#[xX]0*3[cC]);"

_ESCAPED = re.compile(ESCAPED_CUE)
_MOST_ESCAPES = 3


def clean_field(raw: str) -> str:
    r"""Plain text, whether the field was text, HTML or escaped HTML.

    >>> clean_field("&lt;p&gt;Wind &amp;amp; rain&lt;/p&gt;&lt;p&gt;Ferry delayed&lt;/p&gt;")
    'Wind & rain\nFerry delayed'
    >>> clean_field("<独自>if a<b, see ?a=1&region=north")
    '<独自>if a<b, see ?a=1&region=north'
    """
    return read_field(raw)[0]


def read_field(raw: str) -> tuple[str, bool]:
    """The plain text, and whether the field held markup. Entities alone do not count."""
    if not raw:
        return "", False
    if had_markup := stripped.is_stripped_markup(raw):
        raw = stripped.without_stripped_tags(raw)
    for _ in range(_MOST_ESCAPES):
        if _is_html(raw):
            text = "\n".join(filter(None, map(_clean_block, html.blocks(raw))))
            return entities.without_cut_entity(text).rstrip().lstrip("\n"), True
        if "&" not in raw:
            break
        if (decoded := entities.decode_entities(raw)) == raw:
            raw = entities.without_cut_entity(raw)
            break
        raw = decoded
    else:
        raw = entities.decode_leftover_entities(raw)
    text = mend_characters(entities.decode_json_escapes(raw))
    if (bare := scripts.without_widget_scripts(aozora.without_aozora_notation(text))) != text:
        text, had_markup = mend_characters(bare), True
    return tidy_spacing(text), had_markup


def unescaped(raw: str) -> str:
    """A field that is escaped HTML as HTML, and any other as it is.

    >>> unescaped("&lt;p&gt;R&amp;amp;D&lt;/p&gt;"), unescaped("1 &lt; 2")
    ('<p>R&amp;D</p>', '1 &lt; 2')
    """
    if "&" not in raw:
        return raw
    text = raw
    for _ in range(_MOST_ESCAPES):
        if _is_html(text):
            return text
        if not _ESCAPED.search(text):
            break
        text = entities.decode_entities(text)
    return raw


def clean_plain_text(raw: str) -> str:
    """Tidy text that is known to be no HTML, so that its tags and entities are only quoted.

    >>> clean_plain_text("Use  <hr>, or &amp;")
    'Use <hr>, or &amp;'
    """
    return tidy_spacing(mend_characters(raw))


def _is_html(text: str) -> bool:
    return markup.has_markup(text) and not markup.opens_with_escaped_markup(text)


def _clean_block(block: html.Block) -> str:
    if block.text.isspace():
        return ""
    text = block.text
    if not block.preformatted and stripped.is_stripped_markup(text):
        text = entities.decode_entities(stripped.without_stripped_tags(text))
    text = mend_characters(text)
    return text.rstrip().lstrip("\n") if block.preformatted else tidy_spacing(text)
