"""From one raw field of a feed item to plain text."""

from newsmill.transforms.text import entities, html, markup
from newsmill.transforms.text.characters import mend_characters, tidy_spacing

_MOST_ESCAPES = 3


def clean_field(raw: str) -> str:
    r"""Plain text, whether the field was text, HTML or escaped HTML.

    >>> clean_field("&lt;p&gt;Wind &amp;amp; rain&lt;/p&gt;&lt;p&gt;Ferry delayed&lt;/p&gt;")
    'Wind & rain\nFerry delayed'
    >>> clean_field("<独自>if a<b, see ?a=1&region=north")
    '<独自>if a<b, see ?a=1&region=north'
    """
    for _ in range(_MOST_ESCAPES):
        if markup.has_markup(raw) and not markup.opens_with_escaped_markup(raw):
            return "\n".join(filter(None, map(_clean_block, html.blocks(raw))))
        if "&" not in raw or (decoded := entities.decode_entities(raw)) == raw:
            break
        raw = decoded
    else:
        raw = entities.decode_leftover_entities(raw)
    return tidy_spacing(mend_characters(raw))


def _clean_block(block: html.Block) -> str:
    text = mend_characters(block.text)
    return text.rstrip().lstrip("\n") if block.preformatted else tidy_spacing(text)
