"""The user's own patterns and functions, from the settings to the corpus."""

import os
import re
import shutil
import time

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.transforms.base.functions import OwnFunction
from newsmill.transforms.errors import InputError
from newsmill.transforms.text.patterns import without_matches
from support import here, prose, query, run_here, story, write_jsonl

RULES = """
from pathlib import Path
from shouting_helper import MARK

Path(__file__).with_name("imported").touch()

def shout(text):
    return text.replace("hello", "HELLO" + MARK)

def fail(text):
    return {}[text[:1]]

def forget(text):
    pass
"""
SETTINGS = r"""
[cleaning]
remove = [{ pattern = '^Points: \d+$', feed = "news.example" }, { pattern = '\[ad]' }]
rules = ["shouting:shout"]
"""


def night(name):
    content = "Points: 12\nIt says [ad] hello.\n"
    return [
        story(f"{name}-host", content=content + prose((name, 1))),
        story(f"{name}-feed", content=content + prose((name, 2)), link=None, feed="news.example"),
        story(f"{name}-other", content=content + prose((name, 3)), link="https://anews.example/1"),
    ]


def project(folder):
    (folder / "shouting.py").write_text(RULES)
    (folder / "shouting_helper.py").write_text("MARK = '!'")
    (folder / "settings.toml").write_text(SETTINGS)
    return write_jsonl(folder / "tonight.jsonl", night(1))


@pytest.fixture
def source(tmp_path):
    return project(tmp_path)


@pytest.fixture(scope="module")
def first(model_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    options = "--config", folder / "settings.toml", "--tokenizer", model_file
    return folder, run_here(project(folder), "--out", folder / "corpus", *options).stdout


@pytest.mark.slow
def test_they_are_applied_and_counted(first):
    out, summary = first[0] / "corpus", " ".join(first[1].split())
    shown = "SELECT id, 'Points' IN text, 'It says HELLO!.' IN text FROM documents ORDER BY id"
    assert query(out, shown) == [
        ("1-feed", False, True),
        ("1-host", False, True),
        ("1-other", True, True),
    ]
    assert r"remove ^Points: \d+$ in news.example 2 22" in summary
    assert r"remove \[ad] 3 15" in summary and "shouting:shout 3 -3" in summary
    assert "shouting:shout (+1 characters)" in here("explain", out, "1-host").stdout
    assert "shouting:shout" in (out / "report.html").read_text()


@pytest.mark.slow
def test_a_corpus_never_has_its_code_imported(first, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first[0], tmp_path / "copy"))
    os.remove("imported")
    write_jsonl(tmp_path / "copy" / "tonight.jsonl", night(2))
    run = "tonight.jsonl", "--out", "corpus"
    for flags in ([], ["--rebuild"]):
        assert "only code that you name" in run_here(*run, *flags, status=2).stderr
    assert "A run would be refused" in run_here(*run, "--dry-run").stdout
    assert "pass --rebuild" in run_here(*run, "--set", "cleaning.rules=[]", status=2).stderr
    here("verify", "corpus")
    here("explain", "corpus", "1-host")
    assert not os.path.exists("imported")
    # Named again, it is found in the working directory. The patterns are remembered.
    shown = run_here(*run, "--set", 'cleaning.rules=["shouting:shout"]', "--dry-run").stdout
    assert r"rule remove \[ad]: 3" in shown and "rule shouting:shout: 3" in shown


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("shouting:fail", r"shouting:fail failed .*tonight.jsonl, line 1.*KeyError.*line 11"),
        ("shouting:forget", "rule shouting:forget failed .*/1-host: .*returned NoneType"),
        ("shouting:whisper", "has no function whisper"),
        ("absent:shout", "No module named 'absent'.* looked for"),
        ("shouting.shout", 'is not "module:function"'),
    ],
)
def test_a_faulty_function_is_named(source, monkeypatch, rule, message):
    monkeypatch.chdir(source.parent)
    refusal = run_here(source, "--dry-run", "--set", f'cleaning.rules=["{rule}"]', status=2).stderr
    assert re.search(message, refusal), refusal


@pytest.mark.parametrize(("pattern", "cause"), [("(a", "missing )"), ("(?<=a)b", "lookaround")])
def test_a_bad_pattern_is_refused_with_its_cause(source, tmp_path, pattern, cause):
    setting = f"cleaning.remove=[{{pattern='{pattern}'}}]"
    refusal = run_here(source, "--out", tmp_path / "out", "--set", setting, status=2).stderr
    assert cause in refusal and not (tmp_path / "out").exists()


def test_an_edit_of_the_code_or_its_helper_shows(source):
    folders = [str(source.parent)]
    before = OwnFunction.find("shouting:shout", folders)
    assert OwnFunction.find("shouting:shout", folders) == before
    source.with_name("shouting_helper.py").write_text("MARK = '?'")
    after = OwnFunction.find("shouting:shout", folders)
    assert after != before and after.load()("hello") == "HELLO?"
    with pytest.raises(InputError, match="not what the run started with"):
        OwnFunction(after.name, after.folders, "another digest").load()


def removed(text, pattern):
    return without_matches(pa.array([text], pa.large_string()), pattern)[0]


@pytest.mark.parametrize(
    ("text", "pattern", "rest"),
    [
        ("A\n\nAd\n\nB\n\nAd", "^Ad$", "A\n\nB"),
        ("Ad one Ad two Ad\n  code", "Ad", "one two\n  code"),
        ("A\n" + "B\n" * 2000 + "Related\n" + "C\n" * 2000, r"(?s)^B\nRelated.*", None),
    ],
    ids=["lines", "spaces", "a long match"],
)
def test_what_a_pattern_leaves(text, pattern, rest):
    assert removed(text, pattern) == (rest or "A" + "\nB" * 1999)


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["ab", "ad", "é"]), min_size=1, max_size=4), st.integers(1, 900))
def test_many_matches_are_removed_like_few(lines, times):
    text = "\n".join(lines * times)
    assert removed(text, "^ad$") == "\n".join(line for line in lines * times if line != "ad")


def test_no_pattern_takes_quadratic_time():
    start = time.process_time()
    assert removed("a" * 100_000, "a.*b|a") == ""
    assert time.process_time() - start < 3
