import os
import signal
from itertools import count

import pytest
from hypothesis import settings

from support import SHARED, in_parts, many_rows, newsmill, run_here, write_jsonl

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=200
)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=10)
settings.load_profile("seeded")


def pytest_configure():
    # A job in the background ignores Ctrl-C, and the runs that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def away_from_the_developers_prefect(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PREFECT_")]:
            patch.delenv(name)
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect")))
        yield


@pytest.fixture(scope="session")
def shared_articles():
    folder = SHARED / "articles"
    if not folder.is_dir():
        pytest.skip("the real articles are not in ../shared/data/articles")
    return folder


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    # Signs that a glob, SQL, a format string or a shell would take for their own.
    out = tmp_path_factory.mktemp("demo") / "it's a [corpus] {0} lang=xx"
    return out, newsmill("run", "--demo", "--out", out, "--no-prefect", "--workers", 2)


@pytest.fixture(scope="session")
def corpus(demo_run):
    return demo_run[0]


@pytest.fixture(scope="session")
def model_file(corpus):
    return corpus / "tokenizer" / "tokenizer.model"


@pytest.fixture(scope="session")
def large_source(tmp_path_factory):
    """Enough for several parts and shards."""
    rows = in_parts(many_rows(5), 4)
    return write_jsonl(tmp_path_factory.mktemp("large") / "articles.jsonl", rows)


@pytest.fixture
def small_partitions(monkeypatch):
    """Runs in this process get several partitions from some hundred articles."""
    monkeypatch.setattr("newsmill.transforms.work.partitions._PARTITION_ARTICLES", 550)


@pytest.fixture(scope="module")
def warm_workers():
    """The runs of a module share Beam's processes, which spares each loading its loops anew."""
    from newsmill.flows.engine import direct, executor

    started = {}

    def workers(size):
        return started.setdefault(size, direct.DirectWorkers(size))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(executor, "DirectWorkers", workers)
        patch.setattr(executor.BeamExecutor, "stop", lambda self: self.remover.shutdown())
        yield
    for each in started.values():
        each.dismiss()


@pytest.fixture
def build(tmp_path, model_file):
    """Run on sources with the demo's tokenizer; give the corpus folder and the process."""
    numbers = count()

    def run(*arguments, status=0):
        out = tmp_path / f"corpus-{next(numbers)}"
        return out, run_here(*arguments, "--out", out, "--tokenizer", model_file, status=status)

    return run
