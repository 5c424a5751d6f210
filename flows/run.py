"""`newsmill run` and `serve`, once their arguments are parsed."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from newsmill.flows.engine.fork_server import warm_up
from newsmill.flows.orchestration import set_environment
from newsmill.flows.orchestration.order import Order
from newsmill.flows.orchestration.server import temporary_server
from newsmill.flows.progress import Progress
from newsmill.flows.request import Options, Request, check_has_sources, checked_request
from newsmill.transforms.corpus.change import Change, check_allowed, check_base, plan_change
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.corpus.versions import check_newest
from newsmill.transforms.errors import Busy
from newsmill.transforms.stages.benchmarks.wanted import find_files, wanted_benchmarks
from newsmill.transforms.stages.publishing.lock import check_usable, locked
from newsmill.transforms.stages.publishing.publish import finish_publishing
from newsmill.transforms.stages.removing.erase import finish_purging
from newsmill.transforms.stages.steps import ActiveSteps
from newsmill.transforms.stages.tokenizer.train import check_recipes
from newsmill.transforms.work.staging import CorpusFolder

if TYPE_CHECKING:
    from newsmill.flows.summary import Summary


def run(request: Request, *, with_prefect: bool) -> "Summary":
    """Build or extend the corpus, and return the summary."""
    progress = Progress()
    with prepared(request, progress) as change:
        start_workers_parent()
        # Imported only now, while the workers' parent imports Beam on another core.
        if with_prefect:
            set_environment()
            with temporary_server() as starting:
                from newsmill.flows.orchestration.flow import run_as_flow

                return run_as_flow(request, change, starting)
        from newsmill.flows.running import StageCaller
        from newsmill.flows.stages import all_stages
        from newsmill.flows.summary import summary

        return summary(request.folder, all_stages(request, change, StageCaller(progress)))


def run_on_schedule(order: Order, cron: str, zone: str | None) -> None:
    """`newsmill serve`. What a run would refuse is refused now, before a server starts."""
    request = order.request()
    with suppress(Busy), prepared(request, Progress()):
        pass
    set_environment()
    from newsmill.flows.orchestration.schedule import checked_schedule
    from newsmill.flows.orchestration.service import serve

    serve(order, request, checked_schedule(cron, zone))


def start_workers_parent() -> None:
    warm_up()
    # Without a handler, Beam would log to the terminal as it is imported.
    logging.getLogger().addHandler(logging.NullHandler())


def preview(options: Options) -> str:
    """`--dry-run`. It needs no folder, but shows what a run would do to a corpus that is named."""
    from newsmill.flows.decontaminating import previewed
    from newsmill.flows.dry_run import dry_run
    from newsmill.sql.forecast import forecast

    # It starts no workers, so no cluster has to answer.
    local = replace(options, runner="direct", scheduler=None, beam_options=())
    request = checked_request(replace(local, out=options.out or os.devnull), needs_sources=False)
    if options.out:
        check_usable(request.folder)
    change = _planned(request, any_settings=True)
    expected = forecast(request.folder.root, change, request.own_code, request.given_model)
    benchmarks = wanted_benchmarks(request.folder, change)
    expected += previewed(request.folder, change, benchmarks)
    check_has_sources(options, request.sources, request.folder, needed=not expected)
    return dry_run(request.sources, change, request.own_code, expected, benchmarks)


@contextmanager
def prepared(request: Request, progress: Progress) -> Iterator[Change]:
    """Lock the folder, and plan what the run will do to it."""
    with held(request.folder, progress):
        yield _planned(request)


def _planned(request: Request, *, any_settings: bool = False) -> Change:
    """Plan a run or refuse it. A preview is for `any_settings`, even if they need a rebuild."""
    folder = request.folder
    check_newest(folder.root)
    change = plan_change(
        folder.root,
        request.settings,
        rebuild=request.rebuild,
        retrain=request.retrain,
        remeasure=request.remeasure,
    )
    judged = replace(change, conflicts=()) if any_settings else change
    ActiveSteps.of(change, request.own_code)
    check_allowed(folder.root, judged, request.given_model)
    if not request.given_model and (change.retrain or not change.base):
        check_recipes(change.settings.tokenizer)
    check_base(folder.root, change)
    find_files(folder, change)
    return change


@contextmanager
def held(folder: CorpusFolder, progress: Progress) -> Iterator[None]:
    """Lock the folder, and leave no version in it half published or half purged."""

    def write_derived(manifest: Manifest) -> None:
        # Imported late, so that Prefect's server starts sooner.
        from newsmill.flows.derived_files import write_derived_files

        write_derived_files(folder, progress, manifest)

    with locked(folder):
        if manifest := finish_publishing(folder, write_derived):
            progress.say(f"Finished publishing run {manifest.version}, which was interrupted.")
        for number in finish_purging(folder):
            progress.say(f"Finished erasing the text of removal {number}, which was interrupted.")
        yield
