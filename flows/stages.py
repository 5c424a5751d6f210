"""The whole flow, stage by stage. Prefect and `--no-prefect` both call `all_stages`."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from newsmill.flows.decontaminating import with_its_benchmarks
from newsmill.flows.derived_files import write_derived_files
from newsmill.flows.progress import Progress
from newsmill.flows.request import Request
from newsmill.flows.running import NothingNew, StageCaller, carry_on, give_up, running
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.corpus.manifest import Manifest, Tokenizer
from newsmill.transforms.stages.benchmarks.wanted import Wanted
from newsmill.transforms.stages.cleaning.clean import Totals, clean
from newsmill.transforms.stages.duplicates.equal import drop_equal
from newsmill.transforms.stages.duplicates.near.rounds import drop_similar
from newsmill.transforms.stages.duplicates.reuse import measure_reuse
from newsmill.transforms.stages.duplicates.sentence_leaks import drop_sentence_leaks
from newsmill.transforms.stages.finishing.finish import Finished, finish
from newsmill.transforms.stages.finishing.splits import fix_splits
from newsmill.transforms.stages.finishing.tables import record_cleaning
from newsmill.transforms.stages.furniture.learn import learn_furniture
from newsmill.transforms.stages.publishing.departed import check_departed
from newsmill.transforms.stages.publishing.drops import record_drops
from newsmill.transforms.stages.publishing.publish import publish
from newsmill.transforms.stages.publishing.published import Published, open_published
from newsmill.transforms.stages.publishing.record import next_manifest
from newsmill.transforms.stages.publishing.remeasure import remeasure
from newsmill.transforms.stages.publishing.tokenize import tokenize
from newsmill.transforms.stages.publishing.withheld import open_withheld
from newsmill.transforms.stages.reading.read import Chunks, read_sources
from newsmill.transforms.stages.steps import ActiveSteps
from newsmill.transforms.stages.tokenizer.adopt import adopt_best
from newsmill.transforms.stages.tokenizer.candidates import store_candidate
from newsmill.transforms.stages.tokenizer.sample import draw_sample
from newsmill.transforms.stages.tokenizer.train import train
from newsmill.transforms.work.run import Run
from newsmill.transforms.work.tables import WorkTable
from newsmill.transforms.work.verdicts import Articles


@dataclass(frozen=True)
class Extracted:
    """The new articles, and the published ones that stay."""

    chunks: Chunks
    totals: Totals
    new: Finished
    staying: Published


class Deduped(NamedTuple):
    """The articles to tokenize, the drops by reason, and the signals that need the whole corpus."""

    kept: Articles
    dropped: dict[str, int]
    reuse: WorkTable | None


def all_stages(request: Request, change: Change, stage: StageCaller) -> Manifest | NothingNew:
    """One run, in a folder that the caller has locked. `stage` calls, shows and times a stage."""
    progress, version = stage.progress, change.run
    change, benchmarks = with_its_benchmarks(request.folder, change, progress)
    steps = ActiveSteps.of(change, request.own_code)
    with running(request, change, progress) as run:
        extracted = stage("extract", run, extract, request, steps, benchmarks, progress)
        if isinstance(extracted, NothingNew):
            give_up(run)
            return change.base if change.base and change.base.version == version else extracted
        kept, dropped, reuse = stage("dedupe", run, dedupe, steps, extracted)
        tokenizer = _tokenizer(stage, run, kept, request.given_model)
        tokenized = stage("tokenize", run, tokenize, kept, reuse, tokenizer, extracted.staying)
        if change.remeasure:
            assert reuse, "a remeasuring has all signals on"
            tokenized = stage(
                "remeasure", run, remeasure, steps, tokenized, extracted.staying, reuse
            )

    def publish_version(run: Run) -> Manifest:
        manifest = next_manifest(
            run, steps, extracted.chunks, extracted.totals, dropped, tokenized, benchmarks
        )
        publish(run.folder, manifest, partial(write_derived_files, run.folder, progress))
        return manifest

    return stage("publish", run, publish_version)


def extract(
    run: Run, request: Request, steps: ActiveSteps, benchmarks: list[Wanted], progress: Progress
) -> Extracted | NothingNew:
    chunks = read_sources(run, request.sources)
    drafts = clean(run, steps, chunks, carry_on(run, request, chunks, benchmarks, progress))
    if run.change.kind == "add" and not drafts.totals.taken_in:
        return NothingNew(drafts.totals.already_seen, drafts.totals.held_back, run.warnings)
    published = open_published(run)
    if run.change.rebuild:
        check_departed(run, drafts, published.parts, allowed=request.allow_missing)
    staying = Published() if run.change.rebuild else published
    furniture = learn_furniture(run, drafts.parts | staying.parts)
    splits = fix_splits(run, drafts.parts, published.parts)
    finished = finish(run, steps, drafts, furniture, splits, benchmarks)
    return Extracted(chunks, drafts.totals, finished, staying)


def dedupe(run: Run, steps: ActiveSteps, extracted: Extracted) -> Deduped:
    parts, withheld = extracted.new.parts | extracted.staying.parts, open_withheld(run)
    articles = drop_equal(run, parts | withheld.parts)
    articles = drop_similar(run, articles)
    articles = drop_sentence_leaks(run, articles, withheld.parts)
    dropped = record_drops(run, extracted.totals, extracted.new.drops, articles, withheld)
    record_cleaning(run, extracted.new.notes)
    documents = articles.among(parts.by_number)
    reuse = measure_reuse(run, steps, documents)
    return Deduped(documents if run.change.retrain else documents.new, dropped, reuse)


def _tokenizer(stage: StageCaller, run: Run, kept: Articles, given: bytes | None) -> Tokenizer:
    if run.change.base and not run.change.retrain:
        return run.change.base.tokenizer
    if given:
        candidates = [store_candidate(run.folder, "given", given)]
        return stage("compare", run, adopt_best, kept, candidates, None)
    sample = stage("sample", run, draw_sample, kept)
    candidates = stage("train", run, train, sample)
    return stage("compare", run, adopt_best, kept, candidates, sample)
