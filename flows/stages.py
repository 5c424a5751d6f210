"""A run, stage by stage. Prefect and `--no-prefect` both call `Run.all_stages`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from itertools import chain
from types import NoneType
from typing import Protocol, TypeVar

from newsmill.flows.dedupe import find_duplicates
from newsmill.flows.progress import Progress
from newsmill.flows.request import Request
from newsmill.flows.steps import Steps
from newsmill.transforms import storage
from newsmill.transforms.boilerplate.stamps import choose_stamps
from newsmill.transforms.corpus.manifest import File, Manifest, RunRecord, Shard, Tokenizer
from newsmill.transforms.corpus.publish import publish
from newsmill.transforms.corpus.schemas import BOILERPLATE
from newsmill.transforms.corpus.shards import ShardWriter, plan_shards
from newsmill.transforms.corpus.tables import drops_by_reason, write_tables
from newsmill.transforms.dedupe.settle import kept_chars, settle
from newsmill.transforms.errors import InputError
from newsmill.transforms.extract.clean import Cleaner, Drafted
from newsmill.transforms.extract.finish import Finisher
from newsmill.transforms.extract.pieces import Piece, cut_source, plan_parts
from newsmill.transforms.extract.pins import pin_splits
from newsmill.transforms.extract.samples import sampled_share
from newsmill.transforms.extract.tally import Tally, checked_total, listed
from newsmill.transforms.pipelines import CountLines
from newsmill.transforms.tokenizer.adopt import adopt
from newsmill.transforms.tokenizer.candidates import Candidate, store_candidate
from newsmill.transforms.tokenizer.compare import Comparison, Measure, compare, measure
from newsmill.transforms.tokenizer.sample import (
    choose_evaluation,
    choose_training,
    gather_sample,
    record_sample,
)
from newsmill.transforms.tokenizer.train import train_on_sample
from newsmill.transforms.work.buckets import Buckets
from newsmill.transforms.work.ledger import open_ledger

T = TypeVar("T")

_FIRST_RUN = 1


class StageCaller(Protocol):
    def __call__(self, name: str, stage: Callable[[], T]) -> T: ...


def call_directly(name: str, stage: Callable[[], T]) -> T:
    return stage()


@dataclass(frozen=True)
class Outcome:
    manifest: Manifest
    comparison: Comparison


class Run:
    """One run, in a folder that the caller has claimed."""

    def __init__(self, request: Request, progress: Progress, caller: StageCaller = call_directly):
        self._request, self._progress, self._caller = request, progress, caller
        self._settings, self._folder = request.settings, request.folder
        self._scratch = request.folder.scratch
        self._steps = Steps(self._scratch, request.workers, progress)
        self._started = datetime.now(UTC)
        self._warnings: list[str] = []
        self._seconds: dict[str, float] = {}

    def all_stages(self) -> Outcome:
        tally, buckets = self._stage("extract", self._extract)
        drops, tables = self._stage("dedupe", lambda: self._dedupe(buckets))
        if self._request.given_model is None:
            self._stage("sample", self._sample)
            candidates = self._stage("train", self._train)
        else:
            candidates = [store_candidate(self._folder, "given", self._request.given_model)]
        comparison, tokenizer = self._stage("compare", lambda: self._compare(candidates))
        shards = self._stage("tokenize", lambda: self._tokenize(tokenizer))
        record = self._record(tally, drops, comparison, shards)
        manifest = self._caller(
            "publish", lambda: publish(self._folder, record, tokenizer, shards, tables)
        )
        return Outcome(manifest, comparison)

    def _extract(self) -> tuple[Tally, Buckets]:
        settings, scratch, steps = self._settings, self._scratch, self._steps
        largest_first = sorted(self._request.sources.files, key=storage.size, reverse=True)
        cut = partial(cut_source, scratch)
        pieces = steps.for_each("read", cut, list(enumerate(largest_first)), list[Piece])
        units = list(enumerate(plan_parts(list(chain.from_iterable(pieces)))))
        parts, share = [part for part, _ in units], sampled_share(len(units))
        drafted = steps.for_each(
            "clean", Cleaner(scratch, settings.source, share).clean, units, Drafted
        )
        tally = checked_total([each.tallies for each in drafted], settings.source)
        storage.remove(scratch.folder("pieces"))
        text_bytes = sum(each.text_bytes for each in drafted)
        buckets = Buckets.plan(scratch, parts, sum(each.drafts for each in drafted), text_bytes)
        if settings.boilerplate.remove:
            count = partial(CountLines, buckets, settings.boilerplate)
            steps.pipeline("count lines", count, len(parts) + buckets.count)
        with open_ledger(scratch) as ledger:
            choose_stamps(ledger, scratch, settings.boilerplate, BOILERPLATE.empty_table())
            pins = pin_splits(ledger, scratch, parts, [])
        self._warnings += tally.warnings() + pins.warnings()
        finish = Finisher(scratch, settings.split, share, rebuilding=False).finish
        steps.for_each(
            "finish", finish, [(part, pins.by_part.get(part)) for part in parts], NoneType
        )
        return tally, buckets

    def _dedupe(self, buckets: Buckets) -> tuple[dict[str, int], dict[str, File]]:
        with open_ledger(self._scratch) as ledger:
            find_duplicates(self._steps, ledger, buckets, self._settings.dedupe)
            settle(ledger, with_published=False)
            if not kept_chars(ledger):
                raise InputError("The sources hold no article with any text.")
            return drops_by_reason(ledger), write_tables(self._folder, ledger, _FIRST_RUN)

    def _sample(self) -> None:
        with open_ledger(self._scratch) as ledger:
            units = choose_training(ledger, self._scratch, self._settings.sample)
        self._steps.for_each("gather", partial(gather_sample, self._scratch), units, NoneType)

    def _train(self) -> list[Candidate]:
        job = partial(
            train_on_sample, self._folder, self._settings.tokenizer, self._request.workers
        )
        return self._steps.in_a_process("train", job, list[Candidate])

    def _compare(self, candidates: list[Candidate]) -> tuple[Comparison, Tokenizer]:
        settings = self._settings.tokenizer
        with open_ledger(self._scratch) as ledger:
            units = choose_evaluation(ledger, self._scratch, settings.eval_articles)
            sample = record_sample(self._folder, ledger, trained=self._request.given_model is None)
            corpus_chars = kept_chars(ledger)
        work = partial(measure, self._folder, candidates)
        measures = chain.from_iterable(self._steps.for_each("measure", work, units, list[Measure]))
        comparison = compare(candidates, measures, corpus_chars, settings.min_saving)
        return comparison, adopt(self._folder, comparison, sample)

    def _tokenize(self, tokenizer: Tokenizer) -> list[Shard]:
        with open_ledger(self._scratch) as ledger:
            units = plan_shards(ledger, self._scratch)
        writer = ShardWriter(self._folder, tokenizer, _FIRST_RUN)
        return self._steps.for_each("write shards", writer.write, units, Shard)

    def _record(
        self, tally: Tally, drops: dict[str, int], comparison: Comparison, shards: list[Shard]
    ) -> RunRecord:
        warnings = self._warnings + comparison.warnings()
        if passed_over := self._request.sources.passed_over:
            warnings.insert(0, f"Files that were not read: {listed(passed_over)}.")
        return RunRecord(
            run=_FIRST_RUN,
            started=self._started,
            finished=datetime.now(UTC),
            newsmill_version=version("newsmill"),
            sources=self._request.sources.files,
            settings=self._settings.model_dump(),
            rows_in=tally.rows,
            kept=sum(shard.n_documents for shard in shards),
            dropped=drops,
            seconds=self._seconds,
            warnings=warnings,
        )

    def _stage(self, name: str, stage: Callable[[], T]) -> T:
        def timed() -> T:
            with self._progress.stage(name, self._seconds):
                return stage()

        return self._caller(name, timed)
