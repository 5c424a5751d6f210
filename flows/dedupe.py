"""The stage `dedupe`: by link, by text, and then by similarity."""

from dataclasses import replace
from functools import partial

from newsmill.flows.steps import Steps
from newsmill.transforms.dedupe.near.checks import plan_checks
from newsmill.transforms.dedupe.near.rounds import MOST_ROUNDS, Rounds
from newsmill.transforms.dedupe.settle import enter_articles
from newsmill.transforms.pipelines import CheckPairs, Dedupe, FindCandidates
from newsmill.transforms.settings.corpus import DedupeSettings
from newsmill.transforms.work.buckets import Buckets
from newsmill.transforms.work.ledger import Ledger


def find_duplicates(
    steps: Steps, ledger: Ledger, buckets: Buckets, settings: DedupeSettings
) -> None:
    """Leaves the verdicts in the ledger."""
    units = len(buckets.parts) + buckets.count
    steps.pipeline("links and texts", partial(Dedupe, buckets, settings), 3 * units)
    enter_articles(ledger, steps.scratch, buckets.parts)
    rounds = Rounds(ledger, settings)
    for number in range(MOST_ROUNDS if settings.near or settings.leaks else 0):
        scratch = steps.scratch.within(f"round-{number}")
        steps, buckets = replace(steps, scratch=scratch), replace(buckets, scratch=scratch)
        if entrants := rounds.entrants(scratch, first=number == 0):
            find = partial(FindCandidates, buckets, settings, entrants)
            steps.pipeline("similar signatures", find, 2 * units)
        pairs = rounds.pairs_to_check(scratch)
        if not pairs.num_rows:
            break
        steps.pipeline(
            "check pairs", partial(CheckPairs, buckets, *plan_checks(buckets, pairs)), units
        )
        if rounds.judge(scratch):
            break
