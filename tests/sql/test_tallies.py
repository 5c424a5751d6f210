"""The sums that are kept for each file. The report's tests hold their figures against SQL."""

import shutil
from datetime import timedelta
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from damage import flip, forge_manifest, snapshot
from newsmill.flows.derived_files import write_derived_files
from newsmill.flows.progress import Progress
from newsmill.sql.card import data_card
from newsmill.sql.report.contents import report_page
from newsmill.sql.tallies.cache import TALLIES, Cache
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import File, read_manifest
from newsmill.transforms.work.staging import CorpusFolder
from support import CHECKOUT

A, B = (File(path=name, bytes=1, sha256=name) for name in "ab")


@pytest.fixture
def tiny(tmp_path):
    return shutil.copytree(CHECKOUT / "tests/stored/format-2", tmp_path / "tiny")


def derive(root, version=None):
    write_derived_files(CorpusFolder(str(root)), Progress(), read_manifest(str(root), version))


def counted(root, files, inputs=None):
    """The files that had to be counted."""
    cache, asked = Cache(str(root)), []

    def count(missing):
        asked.extend(missing)
        return ({"paths": pa.table({"path": [file.path]})} for file in missing)

    found = [
        each["paths"]["path"][0].as_py() for each in cache.tallied(["paths"], files, count, inputs)
    ]
    assert found == [file.path for file in files]
    cache.save(files)
    return asked


def test_a_file_is_counted_once_for_the_same_inputs_and_forgotten_when_it_goes(tmp_path):
    assert counted(tmp_path, [A]) == [A]
    assert counted(tmp_path, [A, B]) == [B]
    assert counted(tmp_path, [B]) == []
    assert counted(tmp_path, [A, B]) == [A]
    assert counted(tmp_path, [A, B], "other") == [A, B]


def test_no_damage_changes_a_tally(tmp_path):
    counted(tmp_path, [A])
    whole = (tmp_path / TALLIES).read_bytes()
    with patch.object(Cache, "save"):
        for at in range(len(whole)):
            (tmp_path / TALLIES).write_bytes(whole)
            flip(tmp_path / TALLIES, at)
            counted(tmp_path, [A])


def test_a_night_reads_no_older_ids_or_tables_and_gives_the_report_of_a_full_count(tiny):
    fresh = report_page(str(tiny))
    assert TALLIES not in snapshot(tiny)
    derive(tiny, 1)
    with patch.object(storage, "open_file", wraps=storage.open_file) as opened:
        derive(tiny)
    older = {
        x.args[0].split("/tiny/")[1].split("/")[0]
        for x in opened.mock_calls
        if "/00001" in x.args[0]
    }
    assert older <= {"documents", "tokenizer"}
    assert report_page(str(tiny)) == fresh


def test_the_tallies_of_a_file_go_with_it_even_if_the_report_fails(tiny):
    derive(tiny)
    before = (tiny / TALLIES).stat().st_size
    with patch("newsmill.flows.derived_files.card_of", side_effect=ValueError):
        derive(tiny, 1)
    assert (tiny / TALLIES).stat().st_size < before


def test_a_date_that_lay_ahead_counts_once_it_has_come(tiny):
    manifest = read_manifest(str(tiny))
    date = manifest.runs[-1].finished + timedelta(days=30)
    table = pq.read_table(path := tiny / manifest.shards[0].documents.path, partitioning=None)
    dates = pa.repeat(pa.scalar(date.replace(tzinfo=None)), len(table))
    pq.write_table(
        table.set_column(table.column_names.index("published"), "published", dates), path
    )
    forge_manifest(tiny, manifest.model_dump(mode="json"))
    derive(tiny)
    assert f"{date:%Y-%m-%d}" not in (tiny / "card.md").read_text()
    later = read_manifest(str(tiny))
    later.runs[-1].finished = date + timedelta(days=30)
    assert f"{date:%Y-%m-%d}" in data_card(str(tiny), later)
