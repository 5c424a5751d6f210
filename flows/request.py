"""What a run is asked to do, checked before any work starts. Locking checks the folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from newsmill.flows.engine.cores import usable_cores
from newsmill.flows.engine.runners import Cluster, checked_cluster
from newsmill.transforms.base import storage
from newsmill.transforms.base.functions import OwnFunction
from newsmill.transforms.corpus.manifest import MANIFEST
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings import Settings
from newsmill.transforms.stages.reading.discover import Sources, discover
from newsmill.transforms.stages.steps import OwnCode
from newsmill.transforms.stages.tokenizer.candidates import read_given_model
from newsmill.transforms.work.staging import CorpusFolder


@dataclass(frozen=True)
class Options:
    """The arguments of a run, as the command line gives them."""

    sources: Sequence[str]
    out: str
    settings: Settings
    tokenizer: str | None = None
    workers: int | None = None
    rebuild: bool = False
    retrain: bool = False
    allow_missing: bool = False
    runner: str = "direct"
    scheduler: str | None = None
    beam_options: Sequence[str] = ()
    config: str | None = None
    remeasure: bool = False


@dataclass(frozen=True)
class Request:
    """The arguments of a run, checked, with its sources found and its model read."""

    sources: Sources
    folder: CorpusFolder
    settings: Settings
    given_model: bytes | None
    workers: int
    rebuild: bool
    retrain: bool
    allow_missing: bool
    cluster: Cluster | None
    own_code: OwnCode
    remeasure: bool


def checked_request(options: Options, *, needs_sources: bool = True) -> Request:
    folder = CorpusFolder(storage.absolute(options.out))
    sources = discover(options.sources, folder.root, options.settings.source)
    check_has_sources(options, sources, folder, needed=needs_sources)
    if options.allow_missing and not options.rebuild:
        raise InputError("--allow-missing goes with --rebuild.")
    if options.remeasure and options.retrain and not options.rebuild:
        raise InputError("Run --remeasure and --retrain one after the other.")
    model = options.tokenizer and read_given_model(storage.absolute(options.tokenizer))
    return Request(
        sources,
        folder,
        options.settings,
        model or None,
        options.workers or usable_cores(),
        options.rebuild,
        options.retrain,
        options.allow_missing,
        checked_cluster(options.runner, options.scheduler, options.beam_options),
        _own_code(options),
        options.remeasure,
    )


def check_has_sources(
    options: Options, sources: Sources, folder: CorpusFolder, *, needed: bool = True
) -> None:
    """Refuse a run without sources, unless it can work from a corpus's stored text."""
    has_a_task = options.retrain or options.remeasure or options.settings.benchmarks.named
    from_stored_text = has_a_task and not options.rebuild
    may_lack = from_stored_text or not needed
    if not sources.names and not (may_lack and storage.is_file(folder.published(MANIFEST))):
        raise InputError("Name the articles and a folder: newsmill run SOURCE... --out DIR")


def _own_code(options: Options) -> OwnCode:
    """Import the user's functions: installed ones, or those beside the settings or right here."""
    rules, signals = options.settings.cleaning.rules, options.settings.signals.named
    if not rules and not signals:
        return OwnCode()
    beside = [os.path.dirname(storage.absolute(options.config))] if options.config else []
    folders = [each for each in dict.fromkeys([*beside, os.getcwd()]) if os.path.isdir(each)]
    return OwnCode(
        tuple(OwnFunction.find(name, folders) for name in rules),
        tuple((name, OwnFunction.find(each, folders)) for name, each in signals.items() if each),
    )
