"""Noticing when new text fits the tokenizer worse than its evaluation set did."""

from collections import Counter, defaultdict

from newsmill.transforms.corpus.comparison import Comparison
from newsmill.transforms.corpus.manifest import Fit, Shard

_FEWEST_TOKENS = 1_000
_FEWER_CHARACTERS = 0.1
_MORE_BYTES = 0.02
_ADVICE = "Look at the new articles, or consider --retrain."


def fit_of(shards: list[Shard]) -> dict[str, Fit]:
    sums: dict[str, Counter[str]] = defaultdict(Counter)
    for each in shards:
        sums[each.lang].update(documents=each.n_documents, chars=each.n_chars)
        sums[each.lang].update(tokens=each.n_tokens, byte_tokens=each.n_byte_tokens)
    return {lang: Fit(**counts) for lang, counts in sorted(sums.items())}


def drift_warnings(fits: dict[str, Fit], comparison: Comparison) -> list[str]:
    measures = {
        each.lang: each for each in comparison.measures if each.candidate == comparison.adopted
    }
    warnings = []
    for lang, new in fits.items():
        if new.tokens < _FEWEST_TOKENS:
            continue
        rate, byte_share = new.chars / new.tokens, new.byte_tokens / new.tokens
        now = f"{rate:.2f} characters a token and {byte_share:.1%} byte fallback"
        if not (then := measures.get(lang)):
            warnings.append(
                f"Drift: the tokenizer was chosen without {lang}, which has {now}. {_ADVICE}"
            )
            continue
        share_then = then.byte_tokens / max(1, then.tokens)
        is_longer = rate < (1 - _FEWER_CHARACTERS) * then.chars_per_token
        if is_longer or byte_share > share_then + _MORE_BYTES:
            warnings.append(
                f"Drift: new {lang} text has {now}, against {then.chars_per_token:.2f} and "
                f"{share_then:.1%} on {then.split} when the tokenizer was chosen. {_ADVICE}"
            )
    return warnings
