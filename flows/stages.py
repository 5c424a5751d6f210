"""A run, stage by stage. Prefect and `--no-prefect` both call `Run.all_stages`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from itertools import chain
from typing import Protocol, TypeVar

from newsmill.flows.engine.direct import run_pipeline
from newsmill.flows.engine.processes import supervise
from newsmill.flows.progress import Progress
from newsmill.flows.request import Request
from newsmill.transforms import storage
from newsmill.transforms.corpus.drops import Drops, write_drops
from newsmill.transforms.corpus.manifest import Manifest, RunRecord, Shard, Tokenizer
from newsmill.transforms.corpus.publish import publish
from newsmill.transforms.corpus.shards import ShardWriter, plan_shards
from newsmill.transforms.dedupe.buckets import Buckets
from newsmill.transforms.dedupe.settle import kept_chars, settle
from newsmill.transforms.extract.clean import clean_part
from newsmill.transforms.extract.pieces import Piece, cut_source, plan_parts
from newsmill.transforms.extract.tally import Tally, checked_total, listed
from newsmill.transforms.pipelines import Dedupe, ForEachUnit, Unit, Work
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
        self._started = datetime.now(UTC)
        self._seconds: dict[str, float] = {}

    def all_stages(self) -> Outcome:
        tally = self._stage("extract", self._extract)
        drops = self._stage("dedupe", lambda: self._dedupe(tally))
        if self._request.given_model is None:
            self._stage("sample", self._sample)
            candidates = self._stage("train", self._train)
        else:
            candidates = [store_candidate(self._folder, "given", self._request.given_model)]
        comparison, tokenizer = self._stage("compare", lambda: self._compare(candidates))
        shards = self._stage("tokenize", lambda: self._tokenize(tokenizer, tally))
        record = self._record(tally, drops, comparison, shards)
        manifest = self._caller(
            "publish", lambda: publish(self._folder, record, tokenizer, shards, drops.file)
        )
        return Outcome(manifest, comparison)

    def _extract(self) -> Tally:
        largest_first = sorted(self._request.sources.files, key=storage.size, reverse=True)
        cut = partial(cut_source, self._scratch)
        pieces = self._for_each("read", cut, list(enumerate(largest_first)), list[Piece])
        parts = plan_parts(list(chain.from_iterable(pieces)))
        clean = partial(clean_part, self._scratch, self._settings)
        tallies = self._for_each("clean", clean, list(enumerate(parts)), dict[str, Tally])
        storage.remove(self._scratch.folder("pieces"))
        return checked_total(tallies, self._settings.source)

    def _dedupe(self, tally: Tally) -> Drops:
        buckets = Buckets.plan(self._scratch, tally.text_bytes)
        tick = self._watch("compare keys", Dedupe.most_units(buckets))
        run_pipeline(partial(Dedupe, buckets), self._request.workers, self._scratch, tick)
        with open_ledger(self._scratch) as ledger:
            settle(ledger, self._scratch)
            return write_drops(self._folder, ledger, _FIRST_RUN)

    def _sample(self) -> None:
        with open_ledger(self._scratch) as ledger:
            units = choose_training(ledger, self._scratch, self._settings.sample)
        self._for_each("gather", partial(gather_sample, self._scratch), units, type(None))

    def _train(self) -> list[Candidate]:
        # In a process of its own, which gives its memory back and can be interrupted.
        job = partial(
            train_on_sample, self._folder, self._settings.tokenizer, self._request.workers
        )
        supervise(self._scratch, job, [], self._watch("learn merges", 1))
        return self._scratch.receipts("train", list[Candidate], expected=1)[0]

    def _compare(self, candidates: list[Candidate]) -> tuple[Comparison, Tokenizer]:
        settings = self._settings.tokenizer
        with open_ledger(self._scratch) as ledger:
            units = choose_evaluation(ledger, self._scratch, settings.eval_articles)
            sample = record_sample(self._folder, ledger, trained=self._request.given_model is None)
            corpus_chars = kept_chars(ledger)
        work = partial(measure, self._folder, candidates)
        measures = chain.from_iterable(self._for_each("measure", work, units, list[Measure]))
        comparison = compare(candidates, measures, corpus_chars, settings.min_saving)
        return comparison, adopt(self._folder, comparison, sample)

    def _tokenize(self, tokenizer: Tokenizer, tally: Tally) -> list[Shard]:
        with open_ledger(self._scratch) as ledger:
            units = plan_shards(ledger, self._scratch, tally.text_bytes)
        writer = ShardWriter(self._folder, tokenizer, _FIRST_RUN)
        return self._for_each("write shards", writer.write, units, Shard)

    def _record(
        self, tally: Tally, drops: Drops, comparison: Comparison, shards: list[Shard]
    ) -> RunRecord:
        warnings = tally.warnings() + comparison.warnings()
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
            dropped=drops.by_reason,
            seconds=self._seconds,
            warnings=warnings,
        )

    def _stage(self, name: str, stage: Callable[[], T]) -> T:
        def timed() -> T:
            with self._progress.stage(name, self._seconds):
                return stage()

        return self._caller(name, timed)

    def _for_each(self, step: str, work: Work, units: Sequence[Unit], result: type[T]) -> list[T]:
        if units:
            pipeline = partial(ForEachUnit, self._scratch, step, work, units)
            workers = min(self._request.workers, len(units))
            run_pipeline(pipeline, workers, self._scratch, self._watch(step, len(units)))
        return self._scratch.receipts(step, result, expected=len(units))

    def _watch(self, step: str, units: int) -> Callable[[], None]:
        before = self._scratch.units_done()
        return lambda: self._progress.update(step, self._scratch.units_done() - before, units)
