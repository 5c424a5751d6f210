"""The form in which texts are compared, for whole columns."""

import pyarrow as pa

from newsmill.transforms.base.columns.characters import CharacterMap
from newsmill.transforms.base.columns.texts import chosen, replaced, slices_of, whole
from newsmill.transforms.text.fold import fold

_FOLD = CharacterMap(fold)


def fold_all(texts: pa.Array) -> pa.Array:
    """The `fold` of each text."""
    results = []
    for some in slices_of(texts):
        folded, left = _FOLD(some)
        results.append(replaced(folded, left, map(fold, chosen(some, left))))
    return whole(pa.chunked_array(results))
