import pytest

from newsmill.sql.report import REPORT_FILES, write_report
from newsmill.transforms.corpus.manifest import read_manifest
from newsmill.transforms.errors import NewsmillError
from support import here, newsmill

FILES = {
    "shard": lambda manifest: manifest.shards[0].ids,
    "documents": lambda manifest: manifest.shards[0].documents,
    "model": lambda manifest: manifest.tokenizer.model,
    "comparison": lambda manifest: manifest.tokenizer.comparison,
    "sample": lambda manifest: manifest.tokenizer.sample,
}


def reports(root):
    return [(root / name).read_bytes() for name in REPORT_FILES]


@pytest.mark.slow
def test_a_moved_corpus_gives_the_same_report_again(copy):
    write_report(str(copy))
    first = reports(copy)
    moved = copy.rename(copy.with_name("moved"))
    for name in REPORT_FILES:
        (moved / name).unlink()
    done = newsmill("report", "moved", cwd=moved.parent)
    assert done.stdout.splitlines() == [str(moved / name) for name in REPORT_FILES]
    assert reports(moved) == first


def test_another_model_width(copy):
    here("report", copy, "--model-width", 1000)
    assert all(b"4,000,000" in report for report in reports(copy))


def test_a_folder_without_a_corpus(tmp_path):
    assert "holds no corpus" in here("report", tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("which", FILES)
def test_a_damaged_or_missing_file_is_named_and_the_last_report_stays(copy, which):
    for name in REPORT_FILES:
        (copy / name).write_text("last")
    path = copy / FILES[which](read_manifest(str(copy))).path
    for harm in (lambda: path.write_bytes(path.read_bytes()[:-99]), path.unlink):
        harm()
        with pytest.raises(NewsmillError, match=path.name):
            write_report(str(copy))
    assert reports(copy) == [b"last", b"last"]
