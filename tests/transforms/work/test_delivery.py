"""A runner played by hand, which may be made to err."""

import pytest

from newsmill.flows.engine.direct import DirectWorkers
from newsmill.flows.engine.executor import Steps
from newsmill.flows.progress import Progress
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.settings import Settings
from newsmill.transforms.work.delivery import Balance
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.partitions import Buckets
from newsmill.transforms.work.pipelines import CountLines
from newsmill.transforms.work.slices import Slice
from newsmill.transforms.work.units import Step, route

PARTS = [(part, None) for part in range(3)]


def scatter(part, _):
    return [(bucket, Slice(f"keys/{part}", bucket)) for bucket in range(2)]


@pytest.mark.parametrize(
    ("deliver", "is_even"),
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
def test_each_slice_is_taken_once(tmp_path, deliver, is_even):
    work, balance = WorkFolder(str(tmp_path)), Balance(f"{tmp_path}/balance")
    first, second = Step(work, "1", scatter, None), Step(work, "2", lambda *_: None, None)
    routed = [each for unit in PARTS for each in route(unit, first, balance)]
    groups = [[each for number, each in routed if number == bucket] for bucket in range(2)]
    for unit in deliver(*groups):
        route(unit, second, balance)
    assert balance.is_even(PARTS) == is_even


def test_work_that_was_carried_on_in_another_folder(tmp_path):
    balance = Balance(str(tmp_path))
    balance.enter("first", 0, [(0, None)], [(1, Slice("s3://bucket/old/run/keys/0", 0))])
    balance.enter("second", 1, [(1, Slice("s3://bucket/new/run/keys/0", 0))], [])
    assert balance.is_even([(0, None)])


def test_halves_of_a_group_that_ran_at_the_same_time(tmp_path):
    balance, fed = Balance(str(tmp_path)), [(0, Slice("a", 0)), (0, Slice("b", 0))]
    for half in fed:
        balance.enter("step", 0, [half], [])
    assert not balance.is_even(fed)


def test_a_runner_that_does_nothing_stops_the_run_and_no_work_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("newsmill.flows.engine.direct.DirectWorkers.run_pipeline", lambda *_: None)
    work = WorkFolder(f"{tmp_path}/run")
    work.write_checkpoint("clean", 0)
    pipeline = CountLines(Buckets(work, [0], 1), Settings().boilerplate)
    with pytest.raises(NewsmillError, match="lost, repeated or split"):
        Steps(work, DirectWorkers(1), Progress()).pipeline("count lines", pipeline, 1)
    assert not work.units_done()
