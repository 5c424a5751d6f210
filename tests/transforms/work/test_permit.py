import time
from dataclasses import replace

import pytest

from newsmill.transforms.base import storage
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work import permit as permits
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.permit import granted, permit_fault, revoke
from newsmill.transforms.work.units import Step, do_unit


def test_the_next_run_shuts_out_a_unit_that_is_under_way(tmp_path):
    def work(*_):
        revoke(str(tmp_path))
        storage.write_bytes(f"{tmp_path}/run/parts/0", b"stale")

    with granted(str(tmp_path)) as permit, pytest.raises(NewsmillError, match="the run is over"):
        do_unit((0, None), Step(WorkFolder(f"{tmp_path}/run"), "step", work, permit))
    # Not even its failure, which the next run would take for its own.
    assert not list(tmp_path.iterdir())


def test_a_permit_lasts_only_while_it_is_renewed(tmp_path, monkeypatch):
    monkeypatch.setattr(permits, "_RENEWAL_SECONDS", 0.01)
    with granted(str(tmp_path)) as permit:
        first = storage.read_bytes(permit.path)
        later = time.time() + 2 * permits.TERM_SECONDS
        monkeypatch.setattr(permits.time, "time", lambda: later)
        while storage.read_bytes(permit.path) == first:
            time.sleep(0.01)
        assert permit_fault(permit.path) == ""
        storage.write_bytes(left := f"{tmp_path}/left by a killed driver", first)
        assert "has not heard from the driver" in permit_fault(left)


def test_a_worker_that_joins_with_other_code_does_no_work(tmp_path):
    work = WorkFolder(f"{tmp_path}/run")
    with granted(str(tmp_path)) as permit, pytest.raises(NewsmillError):
        permit = replace(permit, driver=permit.driver | {"sentencepiece": "9"})
        do_unit((1, 1), Step(work, "step", divmod, permit))
    assert not work.units_done()
    with pytest.raises(NewsmillError, match=r"has sentencepiece [\d.]+, not 9"):
        work.raise_reported_failure()
