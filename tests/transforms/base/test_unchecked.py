"""The loops that Numba compiles without checks of their indices."""

import importlib
import pkgutil

import numba
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.core.dispatcher import Dispatcher

from newsmill import transforms
from newsmill.transforms.base.columns.keywords import having
from newsmill.transforms.base.columns.texts import TEXT
from newsmill.transforms.corpus.keys import minhash
from newsmill.transforms.stages.furniture.words import split_words
from newsmill.transforms.text.measures.characters import makeup
from newsmill.transforms.text.measures.repetition import repeated_shares

TEXTS = st.builds(str.__mul__, st.text(max_size=40), st.sampled_from([1, 1, 3, 2000]))


def unchecked_loops():
    for found in pkgutil.walk_packages(transforms.__path__, "newsmill.transforms."):
        if any(part in found.name for part in ("columns", "keys", "measures", "furniture.words")):
            for name, each in vars(module := importlib.import_module(found.name)).items():
                if isinstance(each, Dispatcher) and not each.targetoptions["boundscheck"]:
                    yield module, name, each


@pytest.mark.slow
def test_they_stay_in_bounds(monkeypatch):
    checked = []
    for module, name, loop in list(unchecked_loops()):
        checked.append(numba.njit(boundscheck=True)(loop.py_func))
        monkeypatch.setattr(module, name, checked[-1])
    # It may already be compiled, with the unchecked loop that it calls.
    monkeypatch.setattr(minhash, "hash_grams", numba.njit(minhash.hash_grams.py_func))

    @given(st.lists(TEXTS, max_size=4))
    def run_all(texts):
        for function in (minhash.signatures, split_words, makeup, repeated_shares):
            function(pa.array(texts, TEXT))
        having(pa.array(texts, TEXT), ("\n0", "00"))

    run_all()
    assert checked and not [loop.__name__ for loop in checked if not loop.signatures]
