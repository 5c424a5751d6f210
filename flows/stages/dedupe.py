"""The stage `dedupe`: by link, by text, and then by similarity."""

from dataclasses import dataclass, replace

from newsmill.flows.engine.executor import Steps
from newsmill.flows.stages.context import Context
from newsmill.flows.stages.extract import Extracted
from newsmill.transforms.corpus.manifest import File
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.stages.duplicates.near.checks import plan_checks
from newsmill.transforms.stages.duplicates.near.rounds import MOST_ROUNDS, Rounds
from newsmill.transforms.stages.finishing.tables import drops_by_reason, write_tables
from newsmill.transforms.stages.publishing.drops import enter_articles, kept_chars, settle
from newsmill.transforms.work.partitions import Buckets
from newsmill.transforms.work.parts import is_published
from newsmill.transforms.work.pipelines import CheckPairs, Dedupe, FindCandidates


@dataclass(frozen=True)
class Deduped:
    dropped: dict[str, int]
    tables: dict[str, File]


def dedupe(context: Context, extracted: Extracted, buckets: Buckets) -> Deduped:
    """Leaves the articles to tokenize in the ledger's view `kept`."""
    settings, change, steps = context.settings.dedupe, context.change, context.steps
    has_new = not all(map(is_published, buckets.parts))
    if has_new:
        units = 3 * (len(buckets.parts) + buckets.count)
        steps.pipeline("links and texts", Dedupe(buckets, settings), units)
    with context.ledger(anew=True) as ledger:
        enter_articles(ledger, context.work, buckets.parts)
        rounds = Rounds(ledger, settings)
        for number in range(MOST_ROUNDS if has_new and (settings.near or settings.leaks) else 0):
            if _is_settled_after_round(number, rounds, steps, buckets, settings):
                break
        settle(ledger, context.work, with_published=change.retrain)
        dropped = drops_by_reason(ledger)
        if not change.extended and not kept_chars(ledger):
            fates = dropped | {"held back": extracted.held_back}
            told = "".join(f", {count:,} {fate}" for fate, count in fates.items() if count)
            raise InputError(f"The sources hold no article to keep: {extracted.rows:,} rows{told}.")
        tables = write_tables(context.folder, ledger, change.run, skip_empty=bool(change.extended))
    return Deduped(dropped, tables)


def _is_settled_after_round(
    number: int, rounds: Rounds, steps: Steps, buckets: Buckets, settings: DedupeSettings
) -> bool:
    work = steps.work.within(f"round-{number}")
    buckets, entrants = rounds.begin(buckets, work, first=number == 0)
    steps = replace(steps, work=work)
    units = len(entrants) + buckets.count
    if entrants:
        find = FindCandidates(buckets, settings, entrants)
        steps.pipeline("similar signatures", find, 2 * units)
    pairs = rounds.pairs_to_check(work)
    if not pairs.num_rows:
        return True
    steps.pipeline("check pairs", CheckPairs(buckets, *plan_checks(buckets, pairs)), units)
    return rounds.judge(work)
