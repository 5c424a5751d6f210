"""The figures of several tokenizers on the same texts."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from newsmill.transforms.stages.tokenizer.words import word_boundaries
from newsmill.transforms.tools.inspection.formats.tokenizer import Tokenizer
from newsmill.transforms.tools.inspection.probes import (
    Probes,
    make_probes,
    share_changed,
    split_number,
)
from newsmill.transforms.tools.inspection.words import straddling

EXAMPLE_NUMBER = "1234567"

ByLanguage = Mapping[str, Sequence[str]]


class Figures(NamedTuple):
    """One tokenizer's figures for one language. None means that there was nothing to measure.

    The fields are the columns of `--format json` and `csv`.
    """

    tokenizer: str
    algorithm: str
    vocab_size: int | None
    lang: str
    texts: int
    characters: int
    tokens: int
    chars_per_token: float | None
    cut_share: float | None
    straddle_share: float | None
    unknown_share: float | None
    round_trip_share: float | None
    digits_per_token: float | None
    number_split: str
    space_change: float | None
    capital_change: float | None
    typo_change: float | None
    cost_vs_english: float | None


class _Language(NamedTuple):
    lang: str
    texts: Sequence[str]
    boundaries: list[list[int]] | None
    probes: Probes


def compare(
    tokenizers: Mapping[str, Tokenizer],
    samples: ByLanguage,
    parallel: ByLanguage,
    say: Callable[[str], None] = lambda _: None,
) -> list[Figures]:
    """Measure each tokenizer on each language, in rows ordered by language, then by tokenizer.

    A language without a sample is measured on `parallel`.
    """
    costs = {name: _costs(tokenizer, parallel) for name, tokenizer in tokenizers.items()}
    rows = []
    for lang, texts in sorted({**parallel, **samples}.items()):
        say(f"Measuring {lang}")
        boundaries = [word_boundaries(text) for text in texts] if lang == "ja" else None
        language = _Language(lang, texts, boundaries, make_probes(texts, boundaries))
        rows += [
            _figures(name, tokenizer, language, costs[name].get(lang))
            for name, tokenizer in tokenizers.items()
        ]
    return rows


def _costs(tokenizer: Tokenizer, parallel: ByLanguage) -> dict[str, float | None]:
    counts = {
        lang: sum(len(tokenizer.encode(line)) for line in lines) for lang, lines in parallel.items()
    }
    return {lang: _ratio(count, counts["en"]) for lang, count in counts.items()}


def _figures(name: str, tokenizer: Tokenizer, language: _Language, cost: float | None) -> Figures:
    lang, texts, boundaries, probes = language
    counts: Counter[str] = Counter()
    for index, text in enumerate(texts):
        tokens = tokenizer.tokens(text)
        counts.update(
            characters=len(text),
            tokens=len(tokens),
            cut=sum(token.cuts_character for token in tokens),
            straddling=sum(straddling(text, tokens, boundaries[index])) if boundaries else 0,
            unknown=sum(token.fallback == "unknown" for token in tokens),
            exact=tokenizer.decode([token.id for token in tokens]) == text,
        )
    total = counts["tokens"]
    number_tokens = sum(len(split_number(tokenizer, number)) for number in probes.numbers)
    return Figures(
        tokenizer=name,
        algorithm=tokenizer.algorithm,
        vocab_size=tokenizer.vocab_size,
        lang=lang,
        texts=len(texts),
        characters=counts["characters"],
        tokens=total,
        chars_per_token=_ratio(counts["characters"], total),
        cut_share=_ratio(counts["cut"], total),
        straddle_share=_ratio(counts["straddling"], total) if boundaries else None,
        unknown_share=_ratio(counts["unknown"], total),
        round_trip_share=_ratio(counts["exact"], len(texts)),
        digits_per_token=_ratio(sum(map(len, probes.numbers)), number_tokens),
        number_split="|".join(split_number(tokenizer, EXAMPLE_NUMBER)),
        space_change=share_changed(tokenizer, probes.space),
        capital_change=share_changed(tokenizer, probes.capital),
        typo_change=share_changed(tokenizer, probes.typo),
        cost_vs_english=cost,
    )


def _ratio(amount: int, per: int) -> float | None:
    return amount / per if per else None
