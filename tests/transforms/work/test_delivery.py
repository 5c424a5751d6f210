"""A runner played by hand, which may be made to err."""

import numpy as np
import pyarrow as pa
import pytest

from newsmill.flows.engine.direct import DirectWorkers
from newsmill.flows.engine.executor import BeamExecutor
from newsmill.flows.progress import Progress
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.stages.duplicates.equal import FindEqual
from newsmill.transforms.work.delivery import Deliveries
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.part_files import PublishedPart
from newsmill.transforms.work.partitions import Routed
from newsmill.transforms.work.parts import Parts
from newsmill.transforms.work.sieve import Sieve
from newsmill.transforms.work.slices import Slice
from newsmill.transforms.work.units import Step, do_shuffled_unit

PARTS = [(part, None) for part in range(3)]


def scatter(part):
    return Routed(pa.table({"part": [part, part]}), np.arange(2))


@pytest.mark.parametrize(
    ("deliver", "adds_up"),
    [
        (lambda a, b: [(0, a), (1, b)], True),
        (lambda a, b: [(1, b[::-1]), (0, iter(a)), (1, b)], True),
        (lambda a, b: [(0, a)], False),
        (lambda a, b: [(0, a[1:]), (1, b)], False),
        (lambda a, b: [(0, a[:1]), (0, a[1:]), (1, b)], False),
        (lambda a, b: [(0, a + a[:1]), (1, b)], False),
        (lambda a, b: [(0, a[1:] + b[:1]), (1, b[1:] + a[:1])], False),
    ],
    ids=["right", "run again", "group lost", "slice lost", "split", "repeated", "swapped"],
)
def test_each_slice_is_taken_once(tmp_path, deliver, adds_up):
    work, folder = WorkFolder(str(tmp_path)), str(tmp_path)
    first, second = Step(work, "1", scatter, None), Step(work, "2", lambda *_: None, None)
    routed = [each for unit in PARTS for each in do_shuffled_unit(unit, first, folder)]
    groups = [[each for number, each in routed if number == key] for key in range(2)]
    for unit in deliver(*groups):
        do_shuffled_unit(unit, second, folder)
    assert Deliveries(folder).add_up(PARTS) == adds_up


def test_work_that_was_carried_on_in_another_folder(tmp_path):
    deliveries = Deliveries(str(tmp_path))
    deliveries.record("first", 0, [(0, None)], [(1, Slice("s3://bucket/old/run/keys/0", 0))])
    deliveries.record("second", 1, [(1, Slice("s3://bucket/new/run/keys/0", 0))], [])
    assert deliveries.add_up([(0, None)])


def test_halves_of_a_group_that_ran_at_the_same_time(tmp_path):
    deliveries, fed = Deliveries(str(tmp_path)), [(0, Slice("a", 0)), (0, Slice("b", 0))]
    for half in fed:
        deliveries.record("step", 0, [half], [])
    assert not deliveries.add_up(fed)


def test_a_runner_that_does_nothing_stops_the_run_and_no_work_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("newsmill.flows.engine.direct.DirectWorkers.run_pipeline", lambda *_: None)
    work = WorkFolder(f"{tmp_path}/run")
    work.write_checkpoint("clean", 0)
    transform = FindEqual(
        Parts({0: PublishedPart(1, "documents", "keys")}), False, None, None, Sieve()
    )
    with pytest.raises(NewsmillError, match="lost, repeated or split"):
        BeamExecutor(work, DirectWorkers(1), Progress()).shuffle(transform)
    assert not work.units_done()
