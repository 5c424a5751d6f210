"""What the figures say should be looked at before training a model."""

from collections.abc import Iterator

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.facts.piece_use import RARE_BELOW
from newsmill.sql.report.figures import change, counted, listed, rounded, share, shortened
from newsmill.sql.report.page import Block, Code, Notice, Paragraph, Text

_THIN_CHARS = 1_000_000
_THIN_BUDGET_SHARE = 0.5
_THIN_TOKEN_SHARE = 0.01
_FEW_ARTICLES = 200
_ESTIMATE_ERROR = 0.01
_BYTE_SHARE = 0.01
_RARE_SHARE = 0.05
_FEED_SHARE = 0.5


def warnings(corpus: Corpus) -> list[Block]:
    checks = (
        _from_runs,
        _thin_in_sample,
        _thin_in_corpus,
        _small_evaluation,
        _missed_estimate,
        _byte_fallback,
        _rare_pieces,
        _one_feed,
    )
    notices: list[Block] = [Notice(text) for check in checks for text in check(corpus)]
    return notices or [Paragraph("The figures give no cause for a warning.")]


def _from_runs(corpus: Corpus) -> Iterator[Text]:
    yield from dict.fromkeys(corpus.comparison.warnings() + corpus.manifest.runs[-1].warnings)


def _thin_in_sample(corpus: Corpus) -> Iterator[Text]:
    sampled = {lang: corpus.sample["training"].get(lang, (0, 0))[1] for lang in corpus.languages}
    thin = [
        f"{lang} ({rounded(chars)} characters of a budget of {rounded(corpus.budget(lang))})"
        for lang, chars in sampled.items()
        if chars < max(_THIN_CHARS, _THIN_BUDGET_SHARE * corpus.budget(lang))
    ]
    if thin and corpus.was_trained:
        yield [
            f"Thin in the training sample: {listed(thin)}. A thin language gets fewer and worse "
            "pieces. Add articles, or set the mix with ",
            Code("sample.budgets"),
            ".",
        ]


def _thin_in_corpus(corpus: Corpus) -> Iterator[Text]:
    total = corpus.tokens.total()
    if thin := [
        f"{lang} ({share(corpus.tokens[lang], total)} of the tokens)"
        for lang in corpus.languages
        if corpus.tokens[lang] < _THIN_TOKEN_SHARE * total
    ]:
        yield f"Thin in the corpus: {listed(thin)}. A model learns little from so small a share."


def _small_evaluation(corpus: Corpus) -> Iterator[Text]:
    if small := [
        f"{lang} ({counted(each.articles, 'article')})"
        for lang, each in corpus.measures(corpus.adopted.name).items()
        if each.articles < _FEW_ARTICLES
    ]:
        yield [
            f"The evaluation set is small: {listed(small)}. Figures from under {_FEW_ARTICLES} "
            "articles are rough. Add articles, or raise ",
            Code("split.val"),
            " or ",
            Code("tokenizer.eval_articles"),
            ".",
        ]


def _missed_estimate(corpus: Corpus) -> Iterator[Text]:
    estimated, real = corpus.estimate.total(corpus.adopted.name), corpus.estimate.total_counted
    if estimated and abs(estimated - real) > _ESTIMATE_ERROR * real:
        yield (
            f"The estimate of the corpus's tokens is off by {change(estimated, real)}. The "
            "evaluation set is unlike the corpus, or the tokenizer fits its own sample much better "
            "than other text."
        )


def _byte_fallback(corpus: Corpus) -> Iterator[Text]:
    if costly := [
        f"{lang} ({share(each.byte_tokens, each.tokens, 2)} of its tokens)"
        for lang, each in corpus.measures(corpus.adopted.name).items()
        if each.byte_tokens > _BYTE_SHARE * each.tokens
    ]:
        found = f"Characters outside the alphabet are often spelled in bytes: {listed(costly)}."
        mend = [" A larger sample or ", Code("tokenizer.character_coverage"), " widens it."]
        yield [found, *mend] if corpus.was_trained else found


def _rare_pieces(corpus: Corpus) -> Iterator[Text]:
    rare = int((corpus.piece_use.in_corpus[corpus.is_ordinary] < RARE_BELOW).sum())
    if rare > _RARE_SHARE * corpus.adopted.vocab_size:
        yield (
            f"{rare:,} pieces, {share(rare, corpus.adopted.vocab_size)} of the vocabulary, are "
            f"used fewer than {RARE_BELOW} times and may become glitch tokens. More text or a "
            "smaller vocabulary would leave fewer."
        )


def _one_feed(corpus: Corpus) -> Iterator[Text]:
    if dominant := [
        f"{shortened(feed)} ({share(tokens, corpus.tokens[lang], 0)} of {lang})"
        for lang, feed, _, tokens in corpus.feeds
        if tokens > _FEED_SHARE * corpus.tokens[lang]
    ]:
        yield f"One feed gives most of a language's tokens, and so its style: {listed(dominant)}."
