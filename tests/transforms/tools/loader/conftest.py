import pytest

from made_up_corpus import MadeUpCorpus


@pytest.fixture(scope="module", autouse=True)
def small_windows():
    """A small corpus then has many windows, and several documents in a block."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("newsmill.transforms.tools.loader.stream._WINDOW_TOKENS", 8192)
        patch.setattr("newsmill.transforms.tools.loader.language._MOST_BLOCKS", 512)
        yield


@pytest.fixture(scope="session")
def uneven(tmp_path_factory):
    made = MadeUpCorpus(tmp_path_factory.mktemp("uneven"))
    for count in (1500, 1, 3, 700, 20, 2):
        made.add("en", count)
    return made.add("de", 600).add("ja", 150).add("ja", 1).add("en", 30, split="val").publish()
