"""How a trial is made fair, and what may still make it mislead, in plain words."""

from collections.abc import Iterator, Sequence

from newsmill.transforms.tools.trial.held_out import FILES, HeldOut
from newsmill.transforms.tools.trial.presets import Preset
from newsmill.transforms.tools.trial.variants import Variant

# Published rankings of data held from about 15M parameters (Olmix), and settled near 250M tokens
# (RegMix). Below one token a parameter, a model has learnt little but how frequent its tokens are.
_LEAST_PARAMETERS, _SETTLED_TOKENS = 15_000_000, 250_000_000

_FAIRNESS = {
    "selection": "A selection trains on as many tokens as the baseline.",
    "tokenizer": "A tokenizer trains on the baseline's very text, so its tokens, parameters "
    "and time differ.",
    "corpus": "Another corpus trains on as many tokens as the baseline.",
}


def method(variants: Sequence[Variant], preset: Preset, seeds: int) -> list[str]:
    kinds = {variant.kind for variant in variants}
    return [
        f"Each variant trains a decoder of width {preset.width:,} and {preset.layers} layers from "
        f"scratch, once for each of the same seeds: {', '.join(map(str, range(seeds)))}. "
        f"The baseline reads {preset.tokens:,} tokens.",
        *(sentence for kind, sentence in _FAIRNESS.items() if kind in kinds),
        "All are scored on the very same texts, which no selection filters, in bits per byte of "
        "the original UTF-8. Fewer is better. In `all`, languages weigh as in the whole source.",
        "An interval holds the true difference 95 times in 100, by the spread over seeds and over "
        "texts. So one row in twenty may name a winner by chance: go by the verdict on `all`.",
    ]


def is_too_small(parameters: int, tokens: int) -> bool:
    return parameters < _LEAST_PARAMETERS or tokens < parameters


def caveats(
    variants: Sequence[Variant],
    sources: Sequence[HeldOut],
    preset: Preset,
    parameters: int,
    seeds: int,
) -> Iterator[str]:
    """`parameters` are the baseline's."""
    if is_too_small(parameters, preset.tokens):
        yield (
            f"This budget is too small to mean anything for a real training: {parameters:,} "
            f"parameters on {preset.tokens:,} tokens. Rankings are known to hold from about 15M "
            "parameters, and to settle near 250M tokens."
        )
    elif preset.tokens < _SETTLED_TOKENS:
        yield "Rankings settle near 250M tokens. Confirm a close one with --tokens 250M."
    if len({variant.encoding.vocab_size for variant in variants}) > 1:
        yield "The best size of a vocabulary depends on the model's width and on the budget."
    if seeds == 1:
        yield "One seed gives no interval, so every verdict is that it cannot tell."
    texts = [text for source in sources for text in source.texts]
    for variant in variants:
        yield from _of_variant(variant, variants[0], preset, texts)
    for source in sources:
        if source.left_out:
            yield (
                f"Of {source.looked_at:,} texts drawn from {source.name}, {source.left_out:,} are "
                "left out, as a corpus of the trial has them in train."
            )
    if any(variant.kind == "corpus" for variant in variants):
        has_files = any(source.name == FILES for source in sources)
        advice = "Look at the files" if has_files else "Name outside text with --on"
        yield f"val is the baseline's own, cleaned its way, which favours it. {advice} too."


def _of_variant(
    variant: Variant, baseline: Variant, preset: Preset, texts: Sequence[str]
) -> Iterator[str]:
    name, own, other = repr(variant.name), variant.encoding, baseline.encoding
    is_other = own.sha256 != other.sha256
    if variant.kind != "tokenizer" and (times := preset.tokens / variant.stored_tokens) > 1:
        yield (
            f"{name} has only {variant.stored_tokens:,} tokens, and reads each {times:.2f} times. "
            "Repeats teach less than new text: lower --tokens to leave that out."
        )
    if (is_other or variant is baseline) and (lost := own.loses(texts).sum()):
        yield (
            f"{name} loses text: {lost:,} held-out tokens are its unknown piece. That flatters "
            "it, so it is not called the winner where it loses more than the other side."
        )
    if is_other and own.normalization != other.normalization:
        read = ([each.pieces.Decode(ids) for ids in each.ids(texts)] for each in (own, other))
        yield (
            f"{name} normalizes differently from the baseline: "
            f"{sum(a != b for a, b in zip(*read, strict=True)):,} of the {len(texts):,} held-out "
            "texts come back otherwise. The one that changes more has less to predict."
        )
    if is_other and variant.kind == "corpus":
        yield (
            f"{name} has another tokenizer too, so its difference is that of both. To tell them "
            f"apart, add --tokenizer {variant.corpus.name}@{variant.corpus.manifest.version}."
        )
    if variant.kind == "corpus" and not variant.corpus.manifest.has_signals:
        yield f"{name} has no hashes of sentences: only equal links and texts are left out."
