import importlib
import pkgutil
from collections import Counter

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st
from numba.core.dispatcher import Dispatcher

from newsmill import transforms
from newsmill.transforms.base import hashing
from newsmill.transforms.base.columns import hashes
from newsmill.transforms.base.columns.lengths import lengths
from newsmill.transforms.base.columns.repeats import may_repeat
from newsmill.transforms.base.columns.texts import TEXT, slices_of

TEXTS = st.lists(st.text(max_size=80))


@given(TEXTS)
def test_lengths_and_keys(texts):
    column = pa.array(["cut off", *texts], TEXT)[1:]
    assert lengths(column).tolist() == list(map(len, texts))
    assert hashes.keys(column).to_pylist() == [
        hashing.key(text) if text else None for text in texts
    ]


@given(st.lists(st.tuples(st.text(), st.none() | st.text()), min_size=1))
def test_identities(rows):
    columns = [pa.array(column, TEXT) for column in zip(*rows, strict=True)]
    expected = [hashing.identity(each for each in row if each is not None) for row in rows]
    assert hashes.identities(columns).to_pylist() == expected


@given(TEXTS, st.integers(1, 99))
def test_slices_lose_nothing(texts, size):
    assert pa.concat_arrays(slices_of(pa.array(texts, TEXT), size)).to_pylist() == texts


def test_every_repeated_key_is_found_and_few_others():
    for size in (0, 1, 50, 50_000):
        keys = np.random.default_rng(size).integers(0, 10 * size + 1, size, np.uint64)
        counts = Counter(keys.tolist())
        repeated = {row for row, key in enumerate(keys.tolist()) if counts[key] > 1}
        found = set(may_repeat(keys).tolist())
        assert repeated <= found and len(found - repeated) <= size / 100


def test_no_function_is_compiled_twice():
    """Each further signature costs a second after installing, and workers may race to store it."""
    lengths(pa.array(["a"])), lengths(pa.array([], TEXT)), lengths(pa.array([""] * 3)[1:])
    found = {}
    for module in pkgutil.walk_packages(transforms.__path__, "newsmill.transforms."):
        if any(part in module.name for part in ("base.columns", "corpus.keys", "fast_path")):
            found |= vars(importlib.import_module(module.name))
    compiled = [each for each in found.values() if isinstance(each, Dispatcher)]
    entered = [each for each in compiled if not each.targetoptions.get("no_cpython_wrapper")]
    assert max(len(each.signatures) for each in entered) == 1
