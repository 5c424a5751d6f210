"""`where`, `repeat` and `max_tokens`."""

import json
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from made_up_corpus import split_at
from newsmill.transforms.errors import InputError
from newsmill.transforms.loader import Loader
from support import query

SHAPE = {"seq_len": 256, "batch_size": 4}


def stream(*ranks):
    return np.concatenate([y[y != -100] for step in zip(*ranks, strict=True) for _, y, _ in step])


def test_a_real_corpus_gives_what_sql_does(corpus):
    where = "n_tokens >= 64 AND NOT is_cut AND len(input_ids) < 400 AND 'e' IN text"
    loader = Loader(corpus, **SHAPE, where=where)
    stored = query(corpus, f"SELECT input_ids FROM documents WHERE split = 'train' AND {where}")
    assert sorted(split_at(stream(loader), loader.eos_id)) == sorted(tuple(r[0]) for r in stored)


@pytest.mark.slow
@settings(max_examples=8)
@given(st.integers(1, 39), st.integers(0, 3), st.integers(1, 3), st.integers(0, 99))
def test_ranks_get_each_chosen_document_as_often_as_asked(uneven, least, times, world, seed):
    options = {"where": f"n_tokens >= {least}", "repeat": {"n_tokens % 2 = 1": times}}
    options |= SHAPE | {"seed": seed, "world_size": world}
    found = Counter(
        split_at(stream(*(Loader(uneven.root, rank=r, **options) for r in range(world))))
    )
    wanted = {ids: times if len(ids) % 2 else 1 for ids in uneven.held() if len(ids) >= least}
    assert found == Counter(wanted)


def test_a_fraction_is_a_chance(uneven):
    counts = Counter(split_at(stream(Loader(uneven.root, **SHAPE, repeat={"true": 1.25}))))
    assert set(counts.values()) == {1, 2} and len(counts) == len(uneven.held())
    assert counts.total() / len(counts) == pytest.approx(1.25, abs=0.03)


def test_the_mix_is_of_what_is_chosen(uneven):
    loader = Loader(
        uneven.root, **SHAPE, where="n_tokens > 20", weights={"en": 2, "de": 1, "ja": 1}
    )
    tokens = Counter()
    for ids in split_at(stream(loader)):
        assert len(ids) > 20
        tokens[uneven.shard_of[ids[0]].lang] += len(ids) + 1
    assert tokens["ja"] / tokens.total() == pytest.approx(0.25, abs=0.01)


def test_the_state_remembers_the_choice(uneven):
    loader = Loader(uneven.root, **SHAPE, where="n_tokens > 9", repeat={"lang = 'ja'": 2})
    state = json.loads(json.dumps(loader[2].state))
    resumed = pickle.loads(pickle.dumps(Loader(uneven.root, seq_len=77, batch_size=3, state=state)))
    assert np.array_equal(stream(resumed), stream(loader)[3 * 1024 :])
    with pytest.raises(InputError, match="saved with where='n_tokens > 9'"):
        Loader(uneven.root, **SHAPE, where="n_tokens > 8", state=state)


def test_a_budget_ends_the_same_stream_early(uneven):
    whole = stream(Loader(uneven.root, **SHAPE))
    assert np.array_equal(stream(Loader(uneven.root, **SHAPE, max_tokens=5000)), whole[:5000])
    with pytest.warns(UserWarning, match="Raise epochs"):
        Loader(uneven.root, **SHAPE, max_tokens=len(whole) + 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"where": "n_token > 1"}, "The columns are: doc_id"),
        ({"where": "false"}, "No document of train is chosen"),
        ({"where": "lang = 'en'", "langs": ["en", "ja"]}, "no document of"),
        ({"repeat": 2}, "must be a dictionary"),
        ({"repeat": {"true": -1}}, "numbers from 0"),
        ({"repeat": {"true": 8, "1 = 1": 8}}, "more than 32 times"),
        ({"max_tokens": 0}, "max_tokens must be"),
    ],
)
def test_a_slip_is_named(uneven, options, cause):
    with pytest.raises(InputError, match=cause):
        Loader(uneven.root, **SHAPE, **options)
