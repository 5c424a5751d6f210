import pytest

from newsmill.transforms.errors import InputError, NewsmillError
from reading import read


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv.gz", "a.parquet", "a.xml", "a.db"])
def test_an_io_error_is_a_passing_fault(tmp_path, name):
    # The first page of our own memory is not mapped, so reading it fails as on a bad disk.
    (tmp_path / name).symlink_to("/proc/self/mem")
    with pytest.raises(NewsmillError, match=f"{name} .*Input/output error") as fault:
        read(tmp_path)
    assert not isinstance(fault.value, InputError)


def test_so_is_a_file_that_is_moved_away_before_its_turn(tmp_path):
    path = tmp_path / "a.jsonl"
    with pytest.raises(FileNotFoundError, match=r"a\.jsonl"):
        read(path, '{"title": "a"}', before_unit=lambda _: path.unlink())
