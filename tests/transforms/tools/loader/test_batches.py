import json
import pickle
import shutil
import subprocess
import sys
from collections import Counter
from itertools import groupby, pairwise

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from made_up_corpus import EOS, MadeUpCorpus, split_at
from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.loader import Loader
from newsmill.transforms.tools.loader.mapped import MappedShard
from support import query

SHAPE = {"seq_len": 64, "batch_size": 4}


def stream(*ranks):
    """The targets of all ranks, step by step. The ranks must have equally many batches."""
    steps = zip(*ranks, strict=True)
    return np.concatenate([y[y != -100] for step in steps for _, y, _ in step])


def ranks(made, world_size, **options):
    return [Loader(made.root, rank=r, world_size=world_size, **options) for r in range(world_size)]


def documents(made, **options):
    loader = Loader(made.root, **SHAPE, **options)
    return split_at(stream(loader), loader.eos_id)


def test_a_real_corpus_comes_out_whole(corpus):
    loader = Loader(corpus, **SHAPE)
    stored = query(corpus, "SELECT input_ids FROM documents WHERE split = 'train'")
    assert sorted(split_at(stream(loader), loader.eos_id)) == sorted(tuple(r[0]) for r in stored)


@pytest.mark.slow
@settings(max_examples=15)
@given(st.integers(30, 3000), st.integers(1, 5), st.integers(1, 4), st.integers(0, 2**70))
def test_ranks_share_one_stream_that_has_each_document_once(uneven, length, rows, world, seed):
    ids = stream(*ranks(uneven, world, seq_len=length, batch_size=rows, seed=seed))
    assert sorted(split_at(ids)) == uneven.held()
    assert np.array_equal(ids, stream(Loader(uneven.root, seq_len=9999, batch_size=1, seed=seed)))


def test_inputs_are_one_token_behind_and_only_the_end_is_padded(uneven):
    loader = Loader(uneven.root, **SHAPE)
    batches = list(loader)
    assert {(b.inputs.shape, b.targets.shape, b.inputs.dtype.name) for b in batches} == {
        ((4, 64), (4, 64), "int64")
    }
    inputs, targets = (np.concatenate([b[field].ravel() for b in batches]) for field in (0, 1))
    count = sum(loader.tokens.values())
    assert inputs[0] == EOS and np.array_equal(inputs[1:count], targets[: count - 1])
    assert set(inputs[count:]) == {EOS} and set(targets[count:]) == {-100}
    assert f"{len(targets) - count:,} tokens of padding" in repr(loader)


def test_no_rank_gets_a_batch_of_padding_alone(tmp_path):
    made = MadeUpCorpus(tmp_path).add("en", 25, longest=1).publish()
    # Two steps hold 48 of the 50 tokens, which would leave two for four ranks.
    loaders = ranks(made, 4, seq_len=6, batch_size=1)
    assert all((targets >= 0).any() for loader in loaders for _, targets, _ in loader)
    assert sorted(split_at(stream(*loaders))) == made.held()


def test_a_document_longer_than_a_window_stays_whole(tmp_path):
    made = MadeUpCorpus(tmp_path).add("en", 4, longest=40_000).add("ja", 50).publish()
    assert sorted(documents(made, epochs=2)) == sorted(made.held() * 2)


def test_each_epoch_and_seed_has_its_own_order(uneven):
    both, count = documents(uneven, epochs=2), len(uneven.held())
    orders = [both[:count], both[count:], documents(uneven, seed=1)]
    assert all(sorted(order) == uneven.held() for order in orders)
    neighbours = [set(pairwise(order)) for order in orders]
    assert all(len(neighbours[0] & other) < count / 100 for other in neighbours[1:])


def test_the_order_is_that_of_earlier_releases(uneven):
    """Saved states rely on it. If it has to change, raise ORDER_VERSION."""
    keys = [ids[0] for ids in documents(uneven, temperature=2, seed=7)]
    assert keys[:3] + keys[-3:] == [2250, 1299, 2688, 1070, 1611, 1592]


def test_shards_and_languages_are_mixed_throughout(uneven):
    keys = np.array([ids[0] for ids in documents(uneven)])
    shards = [uneven.shard_of[key] for key in keys]
    assert max(len(list(run)) for _, run in groupby(shards)) < 20
    assert np.mean(abs(np.diff(keys)) == 1) < 0.02
    for eighth in np.array_split(np.arange(len(keys)), 8):
        assert 0.03 < np.mean([shards[index].lang == "ja" for index in eighth]) < 0.08
        assert abs(keys[eighth].mean() / keys.mean() - 1) < 0.15


@pytest.mark.parametrize("mix", [{"weights": {"en": 2, "de": 1, "ja": 1}}, {"temperature": 3}])
def test_a_mix_has_its_shares_and_repeats_as_it_says(uneven, mix):
    loader = Loader(uneven.root, **SHAPE, **mix)
    seen = Counter(split_at(stream(loader)))
    held = {lang: uneven.held(lang=lang) for lang in ("en", "de", "ja")}
    stored = {lang: sum(len(ids) + 1 for ids in own) for lang, own in held.items()}
    weights = mix.get("weights") or {lang: count ** (1 / 3) for lang, count in stored.items()}
    for lang, own in held.items():
        tokens = sum((len(ids) + 1) * seen[ids] for ids in own)
        share = tokens / sum(loader.tokens.values())
        assert share == pytest.approx(weights[lang] / sum(weights.values()), abs=0.002)
        assert (tokens, tokens / stored[lang]) == (loader.tokens[lang], loader.repeats[lang])
        repeats = loader.repeats[lang]
        assert {seen[ids] for ids in own} == {np.floor(repeats), np.ceil(repeats)}
        assert f"{repeats:.2f} times" in repr(loader)
    assert loader.repeats["en"] == 1


def test_a_mix_that_repeats_a_small_language_is_warned_of(tmp_path):
    made = MadeUpCorpus(tmp_path).add("en", 500).add("xx", 1).publish()
    with pytest.warns(UserWarning, match="each xx document"):
        Loader(made.root, **SHAPE, temperature=10)
    assert sorted(documents(made, temperature=10, langs=["en"])) == made.held(lang="en")


@pytest.fixture
def with_stray(tmp_path):
    made = MadeUpCorpus(tmp_path).add("en", 2000).add("ja", 200)
    return made.add("xx", 1, longest=1).publish()


@pytest.mark.parametrize("mix", [{"weights": {"en": 1, "ja": 1}}, {"temperature": 3}])
def test_a_stray_language_comes_once_in_any_mix(with_stray, mix):
    seen = Counter(documents(with_stray, **mix))
    assert sorted(seen) == with_stray.held()
    assert [seen[ids] for ids in with_stray.held(lang="xx")] == [1]
    assert min(seen[ids] for ids in with_stray.held(lang="ja")) > 1
    loader = Loader(with_stray.root, **SHAPE, **mix)
    resumed = Loader(with_stray.root, **SHAPE, **mix, state=loader[0].state)
    assert np.array_equal(stream(resumed), stream(loader)[256:])


@pytest.mark.filterwarnings("ignore:This mix repeats")
def test_a_stray_language_is_mixed_in_if_named_or_begun_so(with_stray):
    weighted = Loader(with_stray.root, **SHAPE, weights={"en": 90, "ja": 9, "xx": 1})
    named = Loader(with_stray.root, **SHAPE, temperature=3, langs=["en", "ja", "xx"])
    assert weighted.repeats["xx"] > 20 and named.repeats["xx"] > 20
    state_of_0_1 = {key: value for key, value in named[0].state.items() if key != "strays"}
    resumed = Loader(with_stray.root, **SHAPE, temperature=3, state=state_of_0_1)
    assert np.array_equal(stream(resumed), stream(named)[256:])


@pytest.mark.slow
@settings(max_examples=15)
@given(st.integers(0, 140), st.integers(1, 3), st.integers(50, 500))
def test_one_state_resumes_all_ranks_in_any_shape(uneven, step, world, length):
    options = {"temperature": 2, "epochs": 2}
    before = ranks(uneven, 2, seq_len=256, batch_size=2, **options)
    state = json.loads(json.dumps(before[0][step].state))
    after = ranks(uneven, world, seq_len=length, batch_size=3, state=state, **options)
    assert np.array_equal(stream(*after), stream(*before)[(step + 1) * 1024 :])


def test_resuming_gives_the_very_batches_and_can_add_epochs(uneven):
    batches = list(Loader(uneven.root, **SHAPE))
    resumed = Loader(uneven.root, **SHAPE, state=batches[99].state)
    np.testing.assert_equal(list(resumed), batches[100:])
    assert not list(Loader(uneven.root, **SHAPE, state=batches[-1].state))
    more = documents(uneven, epochs=2, state=batches[-1].state)
    assert more == documents(uneven, epochs=2)[len(uneven.held()) :]


def test_workers_share_the_steps(uneven):
    loader = Loader(uneven.root, **SHAPE)
    batches, pickled = list(loader), pickle.dumps(loader)
    assert len(pickled) < 10_000
    for number in range(3):
        worker = pickle.loads(pickled)
        steps = range(number, len(loader), 3)[::-1]
        np.testing.assert_equal([worker[step] for step in steps], [batches[step] for step in steps])


@pytest.mark.parametrize(("world_size", "seq_len"), [(8, 5), (8, 200), (3, 4000), (40, 64)])
def test_a_rank_gets_its_part_of_the_stream_in_any_order_of_steps(uneven, world_size, seq_len):
    whole = np.append(EOS, stream(Loader(uneven.root, seq_len=9999, batch_size=1, epochs=2)))
    for rank in (0, world_size - 1):
        options = {"rank": rank, "world_size": world_size, "epochs": 2}
        loader = Loader(uneven.root, seq_len=seq_len, batch_size=1, **options)
        for step in np.random.RandomState(rank).permutation(len(loader) - 2)[:20]:
            (inputs,), (targets,), _ = loader[step]
            expected = whole[(step * world_size + rank) * seq_len :][: seq_len + 1]
            assert np.array_equal(inputs, expected[:-1]) and np.array_equal(targets, expected[1:])


def test_a_rank_copies_little_more_than_its_share(uneven, monkeypatch):
    copied, read = [], MappedShard.read

    def counting(shard, starts, lengths):
        copied.append(lengths.sum())
        return read(shard, starts, lengths)

    monkeypatch.setattr(MappedShard, "read", counting)
    loader = Loader(uneven.root, **SHAPE, rank=3, world_size=8, epochs=8)
    own = len(stream(loader))
    assert own / 2 < sum(copied) < 1.5 * own


def test_it_stays_on_its_version_through_new_runs_and_pruning(tmp_path):
    made = MadeUpCorpus(tmp_path).add("en", 900).publish()
    first, loader = made.held(), Loader(tmp_path, **SHAPE)
    state, rest = loader[9].state, stream(loader)[10 * 256 :]
    made.shards.clear()
    made.add("en", 50).publish("rebuild")
    assert sorted(documents(made)) == made.held()
    assert sorted(documents(made, version=1)) == first
    assert np.array_equal(stream(Loader(tmp_path, **SHAPE, state=state)), rest)
    for name in ("versions", "shards"):
        shutil.rmtree(tmp_path / name)
    assert sorted(split_at(stream(loader))) == first
    with pytest.raises(InputError, match="no version 1: it was pruned"):
        Loader(tmp_path, **SHAPE, state=state)


def test_a_state_is_refused_for_another_stream(uneven, tmp_path):
    state = Loader(uneven.root, **SHAPE, epochs=2)[-1].state
    other = MadeUpCorpus(tmp_path).add("de", 1).add("en", 1).add("ja", 1).publish()
    with pytest.raises(InputError, match="another corpus"):
        Loader(other.root, **SHAPE, state=state)
    for change, words in [
        ({"seed": 1}, "seed=0, not 1"),
        ({"temperature": 2}, "temperature=1.0"),
        ({"langs": ["en"]}, "langs="),
        ({"split": "val"}, "split='train'"),
        ({"epochs": 1}, "Raise epochs"),
        ({"state": {}}, "damaged"),
        ({"state": state | {"order": 0}}, "shuffles differently"),
    ]:
        with pytest.raises(InputError, match=words):
            Loader(uneven.root, **SHAPE | {"state": state, "epochs": 2} | change)


@pytest.mark.parametrize("vocab_size", [2**16, 70_000])
def test_a_tokenizer_without_eos_and_ids_beyond_16_bits(tmp_path, vocab_size):
    made = MadeUpCorpus(tmp_path, vocab_size, eos_id=-1).add("en", 300).publish()
    with pytest.raises(InputError, match=f"no EOS.*eos_id={vocab_size}"):
        Loader(tmp_path, **SHAPE)
    assert Loader(tmp_path, **SHAPE, eos_id=vocab_size).vocab_size == vocab_size + 1
    assert sorted(documents(made, eos_id=vocab_size)) == made.held()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"seq_len": 0}, "seq_len must"),
        ({"epochs": 1.5}, "epochs must"),
        ({"rank": "0"}, "rank must"),
        ({"rank": 2, "world_size": 2}, "below world_size"),
        ({"split": "validation"}, "It has: train, val"),
        ({"langs": ["jp"]}, "languages of train"),
        ({"weights": {"ja": 3}}, "Give each a share"),
        ({"weights": {"en": 1, "de": 1, "ja": float("nan")}}, "above 0"),
        ({"weights": {"en": 1, "de": 1, "ja": 1}, "temperature": 2}, "not both"),
        ({"temperature": 0}, "above 0"),
        ({"temperature": 0.001}, "too uneven"),
        ({"split": "val", "world_size": 5000}, "fewer tokens"),
    ],
)
def test_wrong_arguments(uneven, options, words):
    with pytest.raises(InputError, match=words):
        Loader(uneven.root, **SHAPE | options)


@pytest.mark.parametrize("harm", [lambda data: data[:-9], lambda data: bytes(len(data)), None])
def test_a_damaged_shard_is_named_at_the_start(tmp_path, harm):
    shard = tmp_path / MadeUpCorpus(tmp_path).add("en", 9).publish().shards[0].ids.path
    shard.write_bytes(harm(shard.read_bytes())) if harm else shard.unlink()
    with pytest.raises(NewsmillError, match=shard.name):
        Loader(tmp_path, **SHAPE)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_keeps_no_descriptors_and_no_pages(uneven):
    loader, process = Loader(uneven.root, **SHAPE), psutil.Process()
    stream(loader)
    maps = [each for each in process.memory_maps() if str(uneven.root) in each.path]
    assert len(maps) >= 9 and not sum(each.rss for each in maps)
    assert not [file for file in process.open_files() if str(uneven.root) in file.path]


def test_it_imports_nothing_heavy(corpus):
    code = """
import sys
from newsmill.transforms.loader import Loader
Loader(sys.argv[1], seq_len=8, batch_size=1)[0]
assert not {"apache_beam", "prefect", "duckdb", "pandas", "torch"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code, corpus], check=True)
