"""One text from title, description and content, with each thing said once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.characters import CharacterMap
from newsmill.transforms.base.columns.lengths import lengths
from newsmill.transforms.base.columns.texts import (
    Flags,
    are_filled,
    as_bytes,
    as_lines,
    blanked,
    chosen,
    matching,
    replaced,
    text,
)
from newsmill.transforms.text.composition import cuts
from newsmill.transforms.text.composition.comparison import comparable
from newsmill.transforms.text.composition.overlap import said_once
from newsmill.transforms.text.composition.title import (
    SITE_NAME_CUE,
    may_repeat,
    opening_chars,
    with_title,
    without_title_before_excerpt,
)

_COMPARABLE = CharacterMap(comparable)
_ALL = 2**62


def compose(title: str, description: str, content: str, folded: str | None = None) -> str:
    r"""Join clean fields by line breaks, leaving out what another already says.

    `folded` is `comparable(content)`, if the caller has it.

    >>> compose("Bridge reopens", "", "Bridge reopens after repairs.")
    'Bridge reopens after repairs.'
    >>> compose("Art", "A summary.", "Artists met.")
    'Art\nA summary.\nArtists met.'
    """
    if description and content:
        sections = said_once(
            without_title_before_excerpt(description, title, content), content, folded
        )
    else:
        sections = [description or content] if description or content else []
    return "\n".join(with_title(title, sections))


def compose_all(titles: pa.Array, descriptions: pa.Array, contents: pa.Array) -> pa.Array:
    """The `compose` of each row. Only rows in which something may repeat pass through Python."""
    has_both = are_filled(descriptions) & are_filled(contents)
    only_body = blanked(pc.if_else(are_filled(contents), contents, descriptions), has_both)
    folded, unfolded = _COMPARABLE(contents, np.where(has_both, _ALL, 0))
    folded = pc.if_else(unfolded, text(None), folded) if unfolded.any() else folded
    doubtful = has_both | _may_repeat_title(titles, only_body)
    rows = (chosen(column, doubtful) for column in (titles, descriptions, contents, folded))
    return replaced(as_lines(titles, only_body), doubtful, map(compose, *rows))


def are_excerpts(descriptions: pa.Array, contents: pa.Array) -> Flags:
    """Which descriptions are only how their content starts, but for the mark of a cut."""
    found = are_filled(descriptions) & are_filled(contents)
    starts = map(cuts.without_cut_mark, chosen(descriptions, found))
    whole = as_bytes(contents.filter(found))  # Decoding would take longer than all the rest.
    found[found] = list(map(bytes.startswith, whole, map(str.encode, starts)))
    return found


def _may_repeat_title(titles: pa.Array, bodies: pa.Array) -> Flags:
    asked = are_filled(titles) & are_filled(bodies)
    if not asked.any():
        return asked
    reach = opening_chars(lengths(titles)) * asked
    keys, unfolded_title = _COMPARABLE(titles, reach)
    openings, unfolded_body = _COMPARABLE(bodies, reach)
    found = asked & (unfolded_title | unfolded_body | matching(titles, cuts.CUE))
    asked &= ~found
    headlines = matching(bodies, "\n") | matching(titles, SITE_NAME_CUE)
    columns = chosen(keys, asked), chosen(openings, asked), headlines[asked].tolist()
    found[asked] = list(map(may_repeat, *columns))
    return found
