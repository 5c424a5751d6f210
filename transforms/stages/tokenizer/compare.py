"""Choosing among the candidates by their measures."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from newsmill.transforms.corpus.comparison import Candidate, Comparison, Measure

_COUNTS = {"articles", "chars", "tokens", "byte_tokens", "unknown_tokens", "straddling_tokens"}


def compare(
    candidates: Sequence[Candidate],
    partial_measures: Iterable[Measure],
    corpus_chars: dict[str, int],
    min_saving: float,
) -> Comparison:
    """Choose a recipe at each size by its tokens, and then a size by `min_saving`."""
    measures = _summed(partial_measures)
    estimates = {
        candidate.name: _estimate(
            [m for m in measures if m.candidate == candidate.name], corpus_chars
        )
        for candidate in candidates
    }
    reasons = []
    finalists = []
    for size in sorted({each.vocab_size for each in candidates}):
        # The same size costs the same parameters. In a tie, the recipe that was listed first wins.
        best, *others = sorted(
            (each.name for each in candidates if each.vocab_size == size), key=estimates.__getitem__
        )
        finalists.append(best)
        reasons += [
            f"{best} saves {_saving(estimates[other], estimates[best]):.2%} of the tokens of "
            f"{other} at the same size"
            for other in others
        ]
    adopted, *larger = finalists
    for name in larger:
        saving = _saving(estimates[adopted], estimates[name])
        enough = saving >= min_saving
        reasons.append(
            f"{name} saves {saving:.2%} of the tokens of {adopted}, "
            f"{'at least' if enough else 'less than'} the {min_saving * 100:g}% required"
        )
        if enough:
            adopted = name
    return Comparison(
        adopted=adopted,
        reason="; ".join(reasons) or "it is the only candidate",
        candidates=list(candidates),
        estimated_tokens=estimates,
        measures=measures,
    )


def _saving(before: int, after: int) -> float:
    return (before - after) / max(1, before)


def _summed(measures: Iterable[Measure]) -> list[Measure]:
    sums: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for each in measures:
        sums[each.candidate, each.lang, each.split].update(
            each.model_dump(include=_COUNTS, exclude_none=True)
        )
    return [
        Measure(candidate=candidate, lang=lang, split=split, **counts)
        for (candidate, lang, split), counts in sorted(sums.items())
    ]


def _estimate(measures: list[Measure], corpus_chars: dict[str, int]) -> int:
    """The corpus's tokens. Each language counts by its share of the corpus."""
    rates = {each.lang: each.tokens / each.chars for each in measures}
    pooled = sum(each.tokens for each in measures) / max(1, sum(each.chars for each in measures))
    return round(sum(chars * rates.get(lang, pooled) for lang, chars in corpus_chars.items()))
