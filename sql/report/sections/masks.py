"""The personal data that was masked."""

from collections.abc import Iterator

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import MISSING, shortened
from newsmill.sql.report.page import Block, Code, Heading, Note, Paragraph, Table, Text
from newsmill.sql.tallies import Tallies
from newsmill.transforms.text.privacy.placeholders import PLACEHOLDERS

_BY_KIND = "SELECT kind, lang, sum(masks), sum(documents) FROM mask_sums GROUP BY ALL"
_BY_FEED = """
SELECT feed, lang, string_agg(DISTINCT kind, ', ' ORDER BY kind), sum(masks) AS n,
       sum(firsts)
FROM mask_sums GROUP BY feed, lang ORDER BY n DESC, feed, lang LIMIT 10
"""
_MOST_LANGUAGES = 8


def masks(corpus: Corpus) -> Iterator[Block]:
    if not (table := masks_by_kind(corpus.tallies)):
        yield Paragraph(["Nothing is masked. ", Code("privacy.mask"), " and a rebuild turn it on."])
        return
    yield Paragraph("The placeholders in the documents. Names and postal addresses are not masked.")
    yield table
    if found := corpus.db.sql(_BY_FEED).fetchall():
        yield Heading("The feeds with most")
        rows = [
            [shortened(feed or MISSING), lang, kinds, f"{n:,}", f"{documents:,}"]
            for feed, lang, kinds, n, documents in found
        ]
        yield Table(["feed", "language", "kinds", "masks", "documents"], rows, label_columns=3)
        yield Note([Code("newsmill stats DIR masks"), " has all feeds."])


def masks_by_kind(tallies: Tallies) -> Table | None:
    """A row for each kind that the corpus masks, if it masks any."""
    if not (kinds := tallies.manifest.masked_kinds):
        return None
    found = tallies.of("documents").sql(_BY_KIND).fetchall()
    languages = sorted({lang for _, lang, _, _ in found})
    languages = languages if len(languages) <= _MOST_LANGUAGES else []
    rows: list[list[Text]] = []
    for kind in kinds:
        own = {lang: counts for each, lang, *counts in found if each == kind}
        by_language = [own.get(lang, [0])[0] for lang in languages]
        totals = [sum(each[at] for each in own.values()) for at in (0, 1)]
        rows.append([kind, [Code(PLACEHOLDERS[kind])], *(f"{n:,}" for n in totals + by_language)])
    return Table(["kind", "placeholder", "masks", "documents", *languages], rows, label_columns=2)
