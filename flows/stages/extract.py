"""The stage `extract`: from the sources to the clean articles that are new."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from importlib.metadata import version
from itertools import chain
from types import NoneType

import pyarrow as pa
from pydantic import TypeAdapter

from newsmill.flows.stages.context import Context
from newsmill.transforms.base import hashing, storage
from newsmill.transforms.corpus.manifest import Shard
from newsmill.transforms.corpus.schemas import BOILERPLATE
from newsmill.transforms.errors import InputError
from newsmill.transforms.stages.cleaning.clean import Cleaner, Drafted
from newsmill.transforms.stages.cleaning.intake import Intake, usable_watermarks, write_known
from newsmill.transforms.stages.cleaning.samples import sampled_share
from newsmill.transforms.stages.finishing.finish import Finisher
from newsmill.transforms.stages.finishing.splits import pin_splits
from newsmill.transforms.stages.furniture.learn import choose_stamps
from newsmill.transforms.stages.publishing.departed import departed
from newsmill.transforms.stages.publishing.rekey import rekey
from newsmill.transforms.stages.reading.chunk_files import Piece, cut_source, plan_parts, read_plan
from newsmill.transforms.stages.reading.counts import checked_total
from newsmill.transforms.text.composition import compose
from newsmill.transforms.work.database import Ledger
from newsmill.transforms.work.partitions import Buckets
from newsmill.transforms.work.pipelines import CountLines
from newsmill.transforms.work.published import PublishedPart
from newsmill.transforms.work.resume import resume


@dataclass(frozen=True)
class Extracted:
    """`shards` are the published ones that stay. `buckets` is none if there is nothing to do."""

    rows: int
    already_seen: int
    held_back: int
    watermarks: dict[str, str]
    warnings: list[str]
    shards: list[Shard]
    buckets: Buckets | None


def extract(context: Context) -> Extracted:
    work = context.work
    pieces, watermarks = _read(context)
    began = resume(work, _inputs(context, pieces), context.started)
    if work.units_done():
        context.steps.progress.say("Carrying on from the work of an interrupted run.")
    if not (checkpoint := work.checkpoint("extract", 0)):
        checkpoint = work.write_checkpoint("extract", 0, _clean(context, pieces, watermarks, began))
    for spent in (context.folder.reading.root, work.folder("drafts"), work.folder("known")):
        context.steps.remove_meanwhile(spent)
    return TypeAdapter(Extracted).validate_json(checkpoint)


def _read(context: Context) -> tuple[list[Piece], dict[str, str]]:
    settings, reading, base = context.settings, context.folder.reading, context.change.extended
    storage.remove(reading.root)
    storage.make_folder(reading.root)
    min_age = timedelta(hours=settings.intake.min_age_hours)
    watermarks = usable_watermarks(base.runs, min_age) if base else {}
    steps = replace(context.steps, work=reading)
    cut = partial(cut_source, reading, settings.source)
    with read_plan(context.request.sources, settings.source, watermarks) as plan:
        pieces = steps.for_each("read", cut, list(enumerate(plan.units)), list[Piece])
    return list(chain.from_iterable(pieces)), plan.watermarks


def _inputs(context: Context, pieces: list[Piece]) -> list[str]:
    """All that the run's work depends on."""
    change, model = context.change, context.request.given_model or b""
    code = (version("newsmill"), compose.VERSION, hashing.VERSION)
    return [
        ascii((code, change.rebuild, change.retrain, context.request.allow_missing)),
        change.base.model_dump_json() if change.base else "",
        # So that a run can carry on with fewer workers, or more patience.
        context.settings.model_dump_json(exclude={"run": True, "source": {"timeout_seconds"}}),
        model.hex(),
        *(piece.digest for piece in pieces),
    ]


def _clean(
    context: Context, pieces: list[Piece], watermarks: dict[str, str], now: datetime
) -> Extracted:
    change, settings = context.change, context.settings
    units = list(enumerate(plan_parts(pieces)))
    # The report prices cleaning from a sample, which each build of the whole corpus draws anew.
    share = 0 if change.extended else sampled_share(len(units))
    cleaner = Cleaner(context.work, settings.source, _intake(context, now), share)
    parts = context.steps.for_each("clean", cleaner.clean, units, Drafted)
    context.steps.remove_meanwhile(context.folder.reading.root)
    tally = checked_total([part.tallies for part in parts], settings.source)
    seen, held = sum(part.already_seen for part in parts), sum(part.held_back for part in parts)
    extracted = Extracted(tally.rows, seen, held, watermarks, tally.warnings(), [], None)
    if change.kind == "add" and tally.rows == seen + held:
        return extracted

    shards = _published(context)
    published = [
        PublishedPart(*map(context.folder.path, (each.documents.path, each.keys.path))).enlist(
            context.work, number
        )
        for number, each in enumerate(shards)
    ]
    new = [number for number, part in enumerate(parts) if part.drafts]
    staying = shards if change.extended else []
    articles = sum(part.drafts for part in parts) + sum(shard.n_documents for shard in staying)
    compared = new + (published if staying else [])
    buckets = Buckets.plan(context.work, compared, articles, sum(p.text_bytes for p in parts))
    warnings = _finish(context, buckets, new, published, share)
    return replace(extracted, shards=staying, buckets=buckets, warnings=tally.warnings() + warnings)


def _intake(context: Context, now: datetime) -> Intake:
    base, rebuilding = context.change.base, context.change.rebuild
    files = [shard.documents for shard in base.shards] + base.tables["dropped"] if base else []
    min_age = timedelta(hours=context.settings.intake.min_age_hours)
    return Intake(write_known(context.folder, files), rebuilding, now, min_age)


def _published(context: Context) -> list[Shard]:
    """With keys that can be compared with new ones."""
    base = context.change.base
    if not base or base.versions.hashes == hashing.VERSION:
        return base.shards if base else []
    work = partial(rekey, context.folder, context.change.run)
    return context.steps.for_each("renew keys", work, list(enumerate(base.shards)), Shard)


def _finish(
    context: Context, buckets: Buckets, new: list[int], published: list[int], share: float
) -> list[str]:
    work, settings, base = context.work, context.settings, context.change.extended
    with context.ledger(anew=True) as ledger:
        warnings = _check_nothing_departed(context, ledger, new, published)
        if settings.boilerplate.remove and new:
            count = CountLines(buckets, settings.boilerplate)
            context.steps.pipeline("count lines", count, len(buckets.parts) + buckets.count)
        listed = map(context.folder.read_parquet, base.tables["boilerplate"] if base else [])
        stamps = pa.concat_tables([BOILERPLATE.empty_table(), *chain.from_iterable(listed)])
        choose_stamps(ledger, work, settings.boilerplate, stamps)
        pins = pin_splits(ledger, work, new, published)
    finisher = Finisher(work, settings.split, share, context.change.run, context.change.rebuild)
    units = [(part, pins.by_part.get(part)) for part in new]
    context.steps.for_each("finish", finisher.finish, units, NoneType)
    return warnings + pins.warnings()


def _check_nothing_departed(
    context: Context, ledger: Ledger, new: list[int], published: list[int]
) -> list[str]:
    if not context.change.rebuild or not (base := context.change.base):
        return []
    count, example = departed(context.folder, ledger, base, new, published)
    found = f"Published articles that are no longer in the sources: {count:,}, such as {example}."
    if count and not context.request.allow_missing:
        raise InputError(
            f"{found}\nName all the sources that the corpus was made from, "
            "or pass --allow-missing to rebuild without those articles."
        )
    return [found] if count else []
