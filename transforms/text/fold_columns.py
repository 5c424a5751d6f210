"""The forms in which texts are compared, for whole columns."""

from collections.abc import Callable
from functools import cache

import pyarrow as pa

from newsmill.transforms.base.columns.characters import CharacterMap
from newsmill.transforms.base.columns.texts import chosen, replaced, slices_of, whole
from newsmill.transforms.text.fold import fold, letters_of

_character_map = cache(CharacterMap)


def fold_all(texts: pa.Array) -> pa.Array:
    """The `fold` of each text."""
    return _mapped(fold, texts)


def letters_of_all(texts: pa.Array) -> pa.Array:
    """The `letters_of` each text."""
    return _mapped(letters_of, texts)


def _mapped(rule: Callable[[str], str], texts: pa.Array) -> pa.Array:
    results = []
    for some in slices_of(texts):
        mapped, left = _character_map(rule)(some)
        results.append(replaced(mapped, left, map(rule, chosen(some, left))))
    return whole(pa.chunked_array(results))
