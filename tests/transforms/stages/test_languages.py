import pytest

from newsmill.transforms.corpus.change import plan_change
from newsmill.transforms.settings import Settings
from reading import read
from support import CHECKOUT, jsonl

TEXTS = {
    "en": "The night ferry sails again from the first of May.",
    "de": "Die Nachtfähre fährt ab dem ersten Mai wieder über den See.",
    "fr": "Le bac de nuit reprend la mer à partir du premier mai.",
    "ja": "夜のフェリーは五月から再び運航する。",
    "nl": "De nachtboot is terug, en het is nog niet bekend of hij ook in de winter vaart.",
    "es": "El ferri nocturno vuelve a navegar a partir del primero de mayo.",
}


def languages(found):
    return [record.lang for record in found.records]


@pytest.mark.parametrize("label", TEXTS)
def test_a_clear_text_overrules_its_label(tmp_path, label):
    rows = [{"lang": label, "content": f"<p>{text}</p>"} for text in TEXTS.values()]
    found = read(tmp_path / "a.jsonl", jsonl(rows))
    assert languages(found) == list(TEXTS)
    assert "against their label: 5, such as" in found.warnings()


@pytest.mark.parametrize("check", ["feeds", "none"])
def test_labels_can_be_trusted(tmp_path, check):
    rows = [{"lang": "en", "content": text} for text in TEXTS.values()]
    found = read(tmp_path / "a.jsonl", jsonl(rows), check_language=check)
    assert set(languages(found)) == {"en"} and not found.warnings()


def test_the_filter_sees_the_language_of_the_text(tmp_path):
    rows = [{"lang": "en", "content": text} for text in TEXTS.values()]
    assert read(tmp_path / "a.jsonl", jsonl(rows), languages=["fr"]).texts == [TEXTS["fr"]]


def test_the_detector_sees_clean_text(tmp_path):
    head = "<style>" + "/* the box of the page */ .box{margin:0}" * 3000 + "</style>"
    page = f"<html><head>{head}</head><body><p>{TEXTS['de']}</p></body></html>"
    rows = [{"content": page}, {"content": page, "lang": "en"}]
    assert languages(read(tmp_path / "a.jsonl", jsonl(rows))) == ["de", "de"]


def test_an_older_corpus_checks_only_feeds_until_it_is_rebuilt():
    old = str(CHECKOUT / "tests" / "stored" / "format-1")
    changes = [plan_change(old, Settings(), rebuild=each, retrain=False) for each in (False, True)]
    assert [each.settings.source.check_language for each in changes] == ["feeds", "all"]
