import sys

import pytest

from newsmill.transforms.stages.cleaning import swelling
from newsmill.transforms.text.fold import MOST_GROWTH, fold_letters
from support import here, write_jsonl


def test_no_character_grows_more_than_assumed():
    characters = (chr(point) for point in range(sys.maxunicode // 4) if point >> 11 != 0x1B)
    growth = (len(fold_letters(each).encode()) / len(each.encode()) for each in characters)
    assert max(growth) == MOST_GROWTH


@pytest.mark.parametrize(
    ("row", "is_dropped"),
    [
        ({"content": "\ufdfa" * 100}, False),
        ({"content": "\ufdfa" * 101}, True),
        ({"title": "\ufdfa" * 51, "description": "\ufdfa" * 50}, True),
        ({"content": f"<p>{'&#xFDFA;' * 101}</p>"}, True),
        ({"content": "\u0390" * 551}, True),
        ({"content": "Ａ" * 1000}, False),
    ],
)
def test_the_size_limit_also_holds_for_the_normalized_text(tmp_path, monkeypatch, row, is_dropped):
    monkeypatch.setattr(swelling, "_HARMLESS_BYTES", 0)
    source = write_jsonl(tmp_path / "a.jsonl", [{"title": "One"}, row])
    shown = here("run", source, "--dry-run", "--set", "source.max_article_bytes=3300").stdout
    assert ("Dropped as too_long: 1, such as" in shown) == is_dropped
    assert ("Rows longer than source.max_article_bytes: 1." in shown) == is_dropped
