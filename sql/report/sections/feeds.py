"""The feeds that most need a look, and why."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from newsmill.sql.flaws import FLAWS
from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import rounded, share, shortened
from newsmill.sql.report.page import Block, Code, Note, Paragraph, Table
from newsmill.sql.statistics import statistics
from newsmill.transforms.base.conditions import literal

Feed = dict[str, Any]

_LEAST_SHARE = 0.1
_MOST_FEEDS = 15


def feeds(corpus: Corpus) -> Iterator[Block]:
    if not corpus.manifest.has_signals:
        return
    quality = statistics(feed_sums="feed_sums", feed_losses="feed_losses")["quality"]
    ranked = corpus.db.sql(quality).to_arrow_table().to_pylist()
    if not (chosen := _of_each_kind(ranked)):
        yield Paragraph("No feed has a flaw in a tenth of its tokens or rows.")
        return
    rows = [
        [
            shortened(feed["feed"] or "(none)", 100),
            shortened(feed["lang"] or "(none)", 16),
            "; ".join(_reasons(feed).values()),
            f"{feed['documents']:,}",
            rounded(int(feed["tokens"])),
        ]
        for feed in chosen
    ]
    yield Table(["feed", "language", "why", "documents", "tokens"], rows, label_columns=3)
    if chosen[0]["documents"]:
        command = f"newsmill remove DIR --where {_for_a_shell(_condition(chosen[0]['feed']))}"
        yield Paragraph(
            [
                "A selection leaves out only a feed's flawed documents, and costs nothing. "
                "To take all of the first one out: ",
                Code(command),
            ]
        )
    yield Note(
        [
            "Shares are of a feed's tokens. These are the worst for each flaw, larger feeds and "
            "higher shares first. ",
            Code("newsmill stats DIR quality"),
            f" has all {len(ranked):,}.",
        ]
    )


def _of_each_kind(ranked: list[Feed]) -> list[Feed]:
    """The worst feeds. Their chief flaws take turns, so a rare one shows beside a common one."""
    seen, turns = Counter[str](), []
    for rank, feed in enumerate(ranked):
        if chief := next(iter(_reasons(feed)), None):
            seen[chief] += 1
            turns.append((seen[chief], rank))
    return [ranked[rank] for rank in sorted(rank for _, rank in sorted(turns)[:_MOST_FEEDS])]


def _reasons(feed: Feed) -> dict[str, str]:
    """What is wrong with a tenth of a feed or more, by the flaw's name, the commonest first."""
    found = {flaw.name: (feed[flaw.name] or 0, flaw.words) for flaw in FLAWS}
    rows = feed["documents"] + feed["unusable"] + feed["duplicates"]
    found["unusable"] = feed["unusable"] / max(1, rows), "of its rows are unreadable or filtered"
    ranked = sorted(found.items(), key=lambda item: -item[1][0])
    return {
        name: f"{share(part, 1, 0)} {words}"
        for name, (part, words) in ranked
        if part >= _LEAST_SHARE
    }


def _condition(feed: str | None) -> str:
    return "feed IS NULL" if feed is None else f"feed = {literal(feed)}"


def _for_a_shell(text: str) -> str:
    r"""In double quotes, which read better around SQL's single ones than `shlex.quote` does.

    >>> print(_for_a_shell("feed = '$(a) \"b\"!'"))
    "feed = '\$(a) \"b\""\!"'"
    """
    return '"' + re.sub(r'[\\"$`]', r"\\\g<0>", text).replace("!", '"\\!"') + '"'
