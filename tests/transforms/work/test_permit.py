import time
from dataclasses import replace

import pytest

from newsmill.transforms.base import storage
from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.work import permit as leases
from newsmill.transforms.work.folder import Scratch
from newsmill.transforms.work.permit import granted, lease_fault, revoke
from newsmill.transforms.work.units import Step, finish


def test_the_next_run_shuts_out_a_unit_that_is_under_way(tmp_path):
    def work(*_):
        revoke(str(tmp_path))
        storage.write_bytes(f"{tmp_path}/run/parts/0", b"stale")

    with granted(str(tmp_path)) as lease, pytest.raises(NewsmillError, match="the run is over"):
        finish((0, None), Step(Scratch(f"{tmp_path}/run"), "step", work, lease))
    # Not even its failure, which the next run would take for its own.
    assert not list(tmp_path.iterdir())


def test_a_lease_lasts_only_while_it_is_renewed(tmp_path, monkeypatch):
    monkeypatch.setattr(leases, "_RENEWAL_SECONDS", 0.01)
    with granted(str(tmp_path)) as lease:
        first = storage.read_bytes(lease.path)
        later = time.time() + 2 * leases.TERM_SECONDS
        monkeypatch.setattr(leases.time, "time", lambda: later)
        while storage.read_bytes(lease.path) == first:
            time.sleep(0.01)
        assert lease_fault(lease.path) == ""
        storage.write_bytes(left := f"{tmp_path}/left by a killed driver", first)
        assert "has not heard from the driver" in lease_fault(left)


def test_a_worker_that_joins_with_other_code_does_no_work(tmp_path):
    scratch = Scratch(f"{tmp_path}/run")
    with granted(str(tmp_path)) as lease, pytest.raises(NewsmillError):
        lease = replace(lease, driver=lease.driver | {"sentencepiece": "9"})
        finish((1, 1), Step(scratch, "step", divmod, lease))
    assert not scratch.units_done()
    with pytest.raises(NewsmillError, match=r"has sentencepiece [\d.]+, not 9"):
        scratch.raise_reported_failure()
