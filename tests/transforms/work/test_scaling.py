"""What keeps a large run's slices, shuffled keys and work files few."""

from collections import defaultdict
from functools import partial
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.base.columns.spans import kept_by, spans_of
from newsmill.transforms.base.columns.texts import TEXT
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.partitions import Routed
from newsmill.transforms.work.relays import relay, to_relays
from newsmill.transforms.work.sieve import Sieve
from newsmill.transforms.work.slices import by_unit
from newsmill.transforms.work.spending import Spending
from newsmill.transforms.work.tables import grouped


def shuffled(step, units):
    """What each next unit gets, and the number of slices."""
    groups = defaultdict(list)
    for number, rows in sorted(units.items()):
        for unit, some in grouped(*step(number, rows)):
            groups[unit].append(some)
    count = sum(map(len, groups.values()))
    return {unit: pa.concat_tables(tables) for unit, tables in groups.items()}, count


def test_relays_deliver_the_same_rows_in_the_same_order_in_fewer_slices():
    def to_everyone(_, rows):
        return Routed(rows, rows["to"].to_numpy())

    senders = {n: pa.table({"from": [n] * 64, "to": np.arange(64)[::-1]}) for n in range(64)}
    direct, square = shuffled(to_everyone, senders)
    units, slices = senders, 0
    for step in (partial(to_relays, to_everyone, 4), partial(relay, 16), partial(relay, None)):
        units, count = shuffled(step, units)
        slices += count
        assert max(map(len, units.values())) == 64
    assert units == direct and (square, slices) == (64 * 64, 3 * 64 * 4)


def test_a_sieve_passes_its_keys_and_few_others(tmp_path):
    keys = np.random.default_rng(0).integers(0, 2**64, 200_000, np.uint64)
    # The keys of bands have their upper bytes in common.
    for name, some in {"random": keys, "bands": keys >> np.uint64(24)}.items():
        run = SimpleNamespace(new_folder=lambda name: f"{tmp_path}/{name}")
        passing = Sieve.of(run, name, [some[:600], some[:0], some[600:1000]], 1000).passing(some)
        assert passing[:1000].tolist() == list(range(1000)) and len(passing) < 2000


@settings(max_examples=60)
@given(st.lists(st.lists(st.tuples(st.text("ab é語\n", max_size=60), st.booleans()))), st.text())
def test_spans_give_back_the_text_or_are_null(articles, added):
    before = ["".join(text for text, _ in pieces) for pieces in articles] * 2
    after = ["".join(text for text, stays in pieces if stays) for pieces in articles]
    after += [added + text for text in after]
    old, new = (pa.array(["skipped", *texts], TEXT)[1:] for texts in (before, after))
    spans = spans_of(new, old, np.ones(len(new), np.bool_))
    is_found = spans.is_valid().to_pylist()
    expected = [texts[found] for *texts, found in zip(before, after, is_found, strict=True)]
    assert kept_by(spans, old).to_pylist() == expected
    assert kept_by(spans[1:], old[1:]).to_pylist() == expected[1:]


def test_units_are_whole_across_batches():
    rows = pa.table({"unit": [0, 0, 0, 2, 2], "n": range(5)})
    found = {unit: some["n"].to_pylist() for unit, some in by_unit(rows.to_batches(2))}
    assert found == {0: [0, 1, 2], 2: [3, 4]}


def test_a_file_goes_when_its_last_reader_is_done(tmp_path):
    work, (own, shared) = WorkFolder(f"{tmp_path}/work"), (tmp_path / "own", tmp_path / "shared")
    own.touch(), shared.touch()
    spending = Spending(work, "step", {0: [str(own), str(shared)], 1: [str(shared)]})
    for done, left in ((0, [False, True]), (0, [False, True]), (1, [False, False])):
        work.write_checkpoint("step", done)
        spending.remove_spent()
        assert [own.exists(), shared.exists()] == left
