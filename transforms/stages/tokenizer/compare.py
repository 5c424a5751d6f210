"""Measuring the candidates on held-out articles, and choosing one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import pyarrow.compute as pc
from pydantic import BaseModel
from sentencepiece import SentencePieceProcessor

from newsmill.transforms.stages.tokenizer.candidates import Candidate
from newsmill.transforms.stages.tokenizer.encode import byte_pieces, encode, load_model
from newsmill.transforms.stages.tokenizer.words import has_analyser, straddles, word_boundaries
from newsmill.transforms.work.parts import fetch_listed
from newsmill.transforms.work.slices import Slice
from newsmill.transforms.work.staging import CorpusFolder

_COUNTS = {"articles", "chars", "tokens", "byte_tokens", "unknown_tokens", "straddling_tokens"}


class Measure(BaseModel):
    candidate: str
    lang: str
    split: str
    articles: int
    chars: int
    tokens: int
    byte_tokens: int
    unknown_tokens: int
    # By the analyser: for Japanese, where it is installed and recipes are compared.
    straddling_tokens: int | None = None

    @property
    def chars_per_token(self) -> float:
        return self.chars / max(1, self.tokens)


class Comparison(BaseModel):
    adopted: str
    reason: str
    candidates: list[Candidate]
    estimated_tokens: dict[str, int]
    measures: list[Measure]

    def warnings(self) -> list[str]:
        own = [each for each in self.measures if each.candidate == self.adopted]
        warnings = [] if own else ["No tokenizer was measured: every article is in test."]
        if on_train := [each.lang for each in own if each.split != "val"]:
            warnings.append(f"Measured on train, for want of val articles: {', '.join(on_train)}.")
        warnings += [
            f"The tokenizer loses text: {each.unknown_tokens / each.tokens:.2%} of the {each.lang} "
            "tokens are its unknown piece."
            for each in own
            if each.unknown_tokens
        ]
        return warnings


def measure(
    folder: CorpusFolder, candidates: Sequence[Candidate], _: int, unit: Slice
) -> list[Measure]:
    measures = []
    compares_recipes = len({each.recipe for each in candidates}) > 1
    # Each fetched table is of one language and split.
    for articles in fetch_listed(folder.work, [unit], ["lang", "split", "n_chars", "text"]):
        lang, analysed = articles["lang"][0].as_py(), None
        if lang == "ja" and compares_recipes and has_analyser():
            analysed = [(text, word_boundaries(text)) for text in articles["text"].to_pylist()]
        for candidate in candidates:
            path = folder.path(candidate.model.path)
            ids = encode(path, articles["text"]).values.to_numpy()
            measures.append(
                Measure(
                    candidate=candidate.name,
                    lang=lang,
                    split=articles["split"][0].as_py(),
                    articles=articles.num_rows,
                    chars=pc.sum(articles["n_chars"]).as_py(),
                    tokens=len(ids),
                    byte_tokens=int(byte_pieces(path)[ids].sum()),
                    unknown_tokens=int((ids == load_model(path).unk_id()).sum()),
                    straddling_tokens=_straddling(load_model(path), analysed) if analysed else None,
                )
            )
    return measures


def _straddling(model: SentencePieceProcessor, analysed: list[tuple[str, list[int]]]) -> int:
    count = 0
    for text, boundaries in analysed:
        for start, end in model.Encode(text, return_type="offset_mapping")["offsets"]:
            count += straddles(end - len(text[start:end].lstrip()), end, boundaries)
    return count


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
    """Each language counts by its share of the corpus, not of the evaluation set."""
    rates = {each.lang: each.tokens / each.chars for each in measures}
    pooled = sum(each.tokens for each in measures) / max(1, sum(each.chars for each in measures))
    return round(sum(chars * rates.get(lang, pooled) for lang, chars in corpus_chars.items()))
