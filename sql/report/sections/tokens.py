"""The estimate beside the real count, and where the tokens come from."""

from collections import Counter
from collections.abc import Iterator

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import change, ratio, share, shortened
from newsmill.sql.report.page import Block, Heading, Note, Paragraph, Table
from newsmill.sql.report.sections.languages import mix_chart
from newsmill.transforms.corpus.splits import SPLITS

_FEEDS = 12


def tokens(corpus: Corpus) -> Iterator[Block]:
    if corpus.comparison.measures:
        yield from _estimate(corpus)
    yield Heading("Each language's share")
    mixes = {"tokens": corpus.tokens, "documents": corpus.documents}
    yield from mix_chart("Tokens and documents by language", mixes, corpus.languages)
    yield _by_language(corpus)
    if corpus.feeds:
        yield Heading("The largest feeds")
        largest = sorted(corpus.feeds, key=lambda feed: corpus.languages.index(feed[0]))[:_FEEDS]
        rows = [
            [lang, shortened(feed), f"{documents:,}", f"{n:,}", share(n, corpus.tokens[lang])]
            for lang, feed, documents, n in largest
        ]
        header = ["language", "feed", "documents", "tokens", "share of the language"]
        yield Table(header, rows, label_columns=2)


def _estimate(corpus: Corpus) -> Iterator[Block]:
    estimate, name = corpus.estimate, corpus.adopted.name
    estimated, real = estimate.total(name), estimate.total_counted
    yield Paragraph(
        f"The evaluation set predicted {estimated:,} tokens, and tokenizing gave {real:,}: the "
        f"estimate is off by {change(estimated, real)}."
    )
    pairs = [(lang, estimate.by_candidate[name][lang], n) for lang, n in estimate.counted.items()]
    rows = [
        [lang, f"{predicted:,.0f}", f"{count:,}", change(predicted, count)]
        for lang, predicted, count in [*pairs, ("all", estimated, real)]
    ]
    yield Table(["language", "estimated tokens", "real tokens", "error"], rows, marked=[len(pairs)])
    run = corpus.tokenizer_run.run
    if estimate.rebuilt:
        yield Note(
            f"The corpus was rebuilt after run {run} chose the tokenizer. So the estimates on this "
            "page apply that run's characters a token to today's text."
        )
    elif real != corpus.tokens.total():
        yield Note(
            f"The estimates on this page, and these counts, are of the documents up to run {run}, "
            f"which chose the tokenizer. Later runs added {corpus.tokens.total() - real:,} tokens."
        )


def _by_language(corpus: Corpus) -> Table:
    by_split: Counter[tuple[str, str]] = Counter()
    for shard in corpus.manifest.shards:
        by_split[shard.lang, shard.split] += shard.n_tokens
    rows = []
    for name, group in [*((lang, [lang]) for lang in corpus.languages), ("all", corpus.languages)]:
        count, chars = (sum(n[lang] for lang in group) for n in (corpus.tokens, corpus.chars))
        splits = [f"{sum(by_split[lang, split] for lang in group):,}" for split in SPLITS]
        rows.append(
            [name, f"{count:,}", share(count, corpus.tokens.total()), *splits, ratio(chars, count)]
        )
    header = ["language", "tokens", "share", *(f"in {each}" for each in SPLITS)]
    return Table([*header, "characters a token"], rows, marked=[len(rows) - 1])
