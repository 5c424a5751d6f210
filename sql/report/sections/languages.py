"""Fitting any number of languages into the colours of a chart or the columns of a table."""

from collections.abc import Iterator, Mapping, Sequence

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.figures import rounded
from newsmill.sql.report.page import Bar, BarChart

MOST_LANGUAGES = 8
_STRAY_SHARE = 0.001


def main_languages(corpus: Corpus) -> list[str]:
    """The largest languages, without the strays that a few misfiled articles make."""
    least = _STRAY_SHARE * corpus.tokens.total()
    return [lang for lang in corpus.languages[:MOST_LANGUAGES] if corpus.tokens[lang] >= least]


def names(languages: Sequence[str]) -> list[str]:
    fit = len(languages) <= MOST_LANGUAGES
    return list(languages) if fit else [*languages[: MOST_LANGUAGES - 1], "others"]


def spread(counts: Mapping[str, int], languages: Sequence[str]) -> list[int]:
    """A count for each of `names(languages)`."""
    values = [counts.get(lang, 0) for lang in languages]
    last = len(names(languages)) - 1
    return [*values[:last], sum(values[last:])]


def mix_chart(
    title: str, mixes: Mapping[str, Mapping[str, int]], languages: Sequence[str]
) -> Iterator[BarChart]:
    """A bar of full length for each mix that is not empty. One language needs no chart."""
    bars = [
        Bar(name, [count / total for count in spread(counts, languages)], rounded(total))
        for name, counts in mixes.items()
        if (total := sum(counts.values()))
    ]
    if len(languages) > 1:
        yield BarChart(title, bars, names(languages))
