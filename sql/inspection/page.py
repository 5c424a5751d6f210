"""A comparison as a page."""

from collections.abc import Mapping, Sequence

from newsmill.sql.inspection import comparison
from newsmill.sql.report import page as kit
from newsmill.sql.report.figures import counted, share
from newsmill.transforms.tools.inspection.compare import ByLanguage, Figures
from newsmill.transforms.tools.inspection.formats.tokenizer import Tokenizer
from newsmill.transforms.tools.inspection.inspect import inspect

_EXAMPLE_BYTES = 130
_THIN_CHARACTERS = 10_000
# A token that stands for unknown text is short for no good reason.
_LOSSY = 0.01


def comparison_page(
    rows: Sequence[Figures], tokenizers: Mapping[str, Tokenizer], samples: ByLanguage
) -> kit.Page:
    """`tokenizers` are those that the user named: the other rows are baselines."""
    label = comparison.labels([row.tokenizer for row in rows])
    tokenizers = {label[name]: each for name, each in tokenizers.items()}
    rows = comparison.relabelled(rows)
    languages = comparison.by_language(rows)
    named = {
        lang: [row for row in own if row.tokenizer in tokenizers] for lang, own in languages.items()
    }
    best = {lang: min(own, key=_rank) for lang, own in named.items()}
    overview: list[kit.Block] = [
        _verdict(best, len(tokenizers)),
        *(kit.Notice(warning) for own in named.values() for warning in _warnings(own)),
        kit.Table(*comparison.tokenizer_table(rows), label_columns=3),
    ]
    return kit.Page(
        "Tokenizers compared",
        f"{counted(len(tokenizers), 'tokenizer')} and three baselines on {', '.join(languages)}",
        [
            kit.Section("Conclusion", overview),
            *(
                kit.Section(lang, _language(own, best[lang], tokenizers, samples[lang]))
                for lang, own in languages.items()
            ),
            kit.Section("What the columns mean", [*map(kit.Note, comparison.legend(rows))]),
        ],
    )


def _rank(row: Figures) -> tuple[bool, int]:
    return (row.unknown_share or 0) > _LOSSY, row.tokens


def _verdict(best: Mapping[str, Figures], candidates: int) -> kit.Verdict:
    reasons = [
        [
            f"{lang}: ",
            kit.Code(row.tokenizer),
            f", {row.chars_per_token or 0:.3f} characters a token",
        ]
        for lang, row in best.items()
    ]
    winners = [*{row.tokenizer for row in best.values()}]
    if candidates == 1:
        return kit.Verdict(winners[0], reasons)
    if len(winners) == 1:
        return kit.Verdict(f"{winners[0]} is the shortest", reasons)
    return kit.Verdict("The shortest depends on the language", reasons)


def _warnings(rows: Sequence[Figures]) -> list[str]:
    lang = rows[0].lang
    thin = rows[0].characters < _THIN_CHARACTERS
    return [f"The figures for {lang} rest on only {comparison.amount(rows[0])}."] * thin + [
        f"{row.tokenizer} loses text, and so ranks last: {share(row.unknown_share, 1)} of its "
        f"{lang} tokens are unknown."
        for row in rows
        if row.unknown_share and row.unknown_share > _LOSSY
    ]


def _language(
    rows: Sequence[Figures],
    best: Figures,
    tokenizers: Mapping[str, Tokenizer],
    texts: Sequence[str],
) -> list[kit.Block]:
    def chart(title: str, values: Sequence[float | None]) -> list[kit.Block]:
        bars = [
            kit.Bar(row.tokenizer, [value], f"{value:.2f}", faint=row.tokenizer not in tokenizers)
            for row, value in zip(rows, values, strict=True)
            if value is not None
        ]
        return [kit.BarChart(title, bars)] if bars else []

    example = texts[0].encode()[:_EXAMPLE_BYTES].decode(errors="ignore")
    costs = [row.cost_vs_english if row.lang != "en" else None for row in rows]
    return [
        *chart("Characters a token (more is shorter)", [row.chars_per_token for row in rows]),
        *chart("Tokens for the same content, with English as 1", costs),
        kit.Table(*comparison.language_table(rows), marked=[rows.index(best)]),
        kit.Note(f"On {comparison.amount(best)}."),
        kit.Heading("An example"),
        *(_example(name, each, example, best.lang) for name, each in tokenizers.items()),
        kit.Note("An underlined token has a flag, which shows when the pointer rests on it."),
    ]


def _example(name: str, tokenizer: Tokenizer, text: str, lang: str) -> kit.Tokens:
    tokens = [
        kit.Token(token.text, bool(flags), ", ".join([f"id {token.id}", *flags]))
        for token, flags, _ in inspect(tokenizer, text).rows
    ]
    return kit.Tokens(f"{name}: {counted(len(tokens), 'token')}", tokens, lang)
