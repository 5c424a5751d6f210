"""The settings of a later newsmill, on a corpus that is older than they are."""

import json
import shutil
from typing import Any, ClassVar

import pytest

from newsmill.transforms.corpus.change import check_allowed, plan_change
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings import Settings
from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.settings.section import Section
from support import CHECKOUT


class Masking(Section):
    OFF: ClassVar[dict[str, Any]] = {"trust": True}

    on: bool = True
    kinds: list[str] = ["email"]  # noqa: RUF012
    trust: bool = False
    reach: int = 40


class LaterDedupe(DedupeSettings):
    sentences: bool = True


class Later(Settings):
    masking: Masking = Masking()
    dedupe: LaterDedupe = LaterDedupe()


@pytest.fixture
def root(tmp_path):
    shutil.copy(CHECKOUT / "tests/stored/format-1/manifest.json", tmp_path)
    return tmp_path


def planned(root, asked=None, rebuild=False):
    change = plan_change(str(root), asked or Later(), rebuild=rebuild, retrain=False)
    check_allowed(str(root), change, None)
    return change


def remember(root, change):
    manifest = json.loads((root / "manifest.json").read_text())
    manifest["runs"][-1]["settings"] = change.settings_to_remember()
    (root / "manifest.json").write_text(json.dumps(manifest))


def test_what_it_does_not_remember_is_off_until_a_rebuild(root):
    for _ in range(2):
        remember(root, change := planned(root))
        assert change.settings.masking == Masking(on=False, kinds=[], trust=True, reach=40)
        assert not change.settings.dedupe.sentences and change.settings.dedupe.near
        assert change.left_off == (
            "source.check_language",
            "boilerplate.passages",
            "privacy.mask",
            "dedupe.sentence_leaks",
            "dedupe.sentences",
            "masking.on",
            "masking.kinds",
            "masking.trust",
        )
    for rebuild in (True, False):
        remember(root, change := planned(root, rebuild=rebuild))
        assert change.settings.masking.model_dump() == Masking().model_dump()
        assert change.settings.dedupe.sentences and not change.left_off


def test_turning_it_on_takes_a_rebuild(root):
    with pytest.raises(InputError, match=r"masking\.on is True, .* or pass --rebuild"):
        planned(root, Later(masking=Masking(on=True)))


def test_what_the_user_turned_off_stays_off_through_a_rebuild(root):
    remember(root, planned(root, Later(masking=Masking(on=False))))
    masking = planned(root, rebuild=True).settings.masking
    assert not masking.on and masking.kinds == ["email"]


def test_a_newsmill_that_lacks_a_section_does_not_add_to_the_corpus(root):
    remember(root, planned(root, rebuild=True))
    with pytest.raises(InputError, match=r"made with \[masking\], which this newsmill does not"):
        planned(root, Settings())
    assert planned(root, Settings(), rebuild=True).kind == "rebuild"
