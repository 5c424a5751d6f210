"""A run, stage by stage. Prefect and `--no-prefect` both call `all_stages`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any, Protocol, TypeVar

from newsmill.flows.derived_files import write_companions
from newsmill.flows.engine.executor import Steps
from newsmill.flows.progress import Progress
from newsmill.flows.request import Request
from newsmill.flows.stages.context import Context
from newsmill.flows.stages.dedupe import dedupe
from newsmill.flows.stages.extract import extract
from newsmill.flows.stages.shards import tokenize
from newsmill.flows.stages.tokenizer import compare, sample, train
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.publishing.publish import publish
from newsmill.transforms.stages.publishing.record import next_manifest, source_warnings
from newsmill.transforms.stages.tokenizer.candidates import store_candidate
from newsmill.transforms.work.resume import discard

T = TypeVar("T")


class StageCaller(Protocol):
    def __call__(self, name: str, stage: Callable[[], T]) -> T: ...


def call_directly(name: str, stage: Callable[[], T]) -> T:
    return stage()


@dataclass(frozen=True)
class NothingNew:
    already_seen: int
    held_back: int
    warnings: list[str]


def all_stages(
    request: Request, change: Change, progress: Progress, caller: StageCaller = call_directly
) -> Manifest | NothingNew:
    """One run, in a folder that the caller has claimed."""
    folder = request.folder
    steps = Steps.begin(request, progress)
    context = Context(request, change, steps, datetime.now(UTC))

    def stage(name: str, work: Callable[..., T], *arguments: Any) -> T:
        def timed() -> T:
            with progress.stage(name, context.seconds):
                return work(context, *arguments)

        return caller(name, timed)

    try:
        extracted = stage("extract", extract)
        if not extracted.buckets:
            steps.end()
            discard(folder.work)
            warnings = source_warnings(context, extracted)
            return NothingNew(extracted.already_seen, extracted.held_back, warnings)
        deduped = stage("dedupe", dedupe, extracted, extracted.buckets)
        if change.base and not change.retrain:
            tokenizer = change.base.tokenizer
        elif request.given_model:
            given = store_candidate(folder, "given", request.given_model)
            tokenizer = stage("compare", compare, [given])
        else:
            stage("sample", sample)
            tokenizer = stage("compare", compare, stage("train", train))
        tokenized = stage("tokenize", tokenize, tokenizer, extracted.shards)
    except InputError:
        steps.end()
        # The same input would fail again, so nobody will carry on from here.
        discard(folder.reading)
        discard(folder.work)
        raise
    finally:
        steps.end()

    def publish_version(_: Context) -> Manifest:
        manifest = next_manifest(context, extracted, deduped, tokenizer, tokenized)
        publish(folder, manifest, partial(write_companions, folder, progress))
        return manifest

    return stage("publish", publish_version)
