"""A model's normalization, and its undoing, in the steps of Hugging Face's `tokenizer.json`."""

from base64 import b64encode
from typing import Any

from sentencepiece import SentencePieceNormalizer

from newsmill.transforms.stages.tokenizer.normalization import ESCAPES, SPACE

Step = dict[str, Any]

# nmt_nfkc deletes this character, and no grapheme holds it.
_SEPARATOR = "\x01"
_JOINS_A_GRAPHEME = r"[\p{M}\u200c\u200d\uff9e\uff9f\u0e33\u0eb3\n\x{1f3fb}-\x{1f3ff}]"


def normalizer(model: Any) -> Step:
    spec = model.normalizer
    steps = _character_rules(model)
    if spec.remove_extra_whitespaces:
        steps += [_replace(r"\A +| +\z", "", "Regex"), _replace(" {2,}", " ", "Regex")]
    if spec.add_dummy_prefix:
        steps.append({"type": "Prepend", "prepend": SPACE})
    return {"type": "Sequence", "normalizers": [*steps, _replace(" ", SPACE)]}


def decoder(model: Any) -> Step:
    steps = [_replace(SPACE, " "), {"type": "ByteFallback"}, {"type": "Fuse"}]
    if model.normalizer.add_dummy_prefix:
        steps.append(_replace(r"\A ", "", "Regex"))
    if _only_escapes(model):
        steps += [_replace(escaped, plain) for plain, escaped in reversed(ESCAPES)]
    return {"type": "Sequence", "decoders": steps}


def _character_rules(model: Any) -> list[Step]:
    if not (rules := model.normalizer.precompiled_charsmap):
        return []
    if _only_escapes(model):
        return [_replace(plain, escaped) for plain, escaped in ESCAPES]
    precompiled = {"type": "Precompiled", "precompiled_charsmap": b64encode(rules).decode()}
    if _rules_alone(model).Normalize(f"{_SEPARATOR}ｶﾞ") != "ガ":
        return [precompiled]
    # Hugging Face applies the rules to whole graphemes, and so leaves ｶﾞ as カ and a mark, or drops
    # a mark. Given one character at a time it is right, and NFC does the rules' composing.
    apart = _replace(f"(?<=[\\s\\S])(?={_JOINS_A_GRAPHEME})", _SEPARATOR, "Regex")
    return [apart, precompiled, {"type": "NFC"}]


def _only_escapes(model: Any) -> bool:
    return model.HasField("denormalizer") and set(_rules_alone(model).Decompile()) == set(ESCAPES)


def _rules_alone(model: Any) -> SentencePieceNormalizer:
    return SentencePieceNormalizer(
        normalizer_spec=model.normalizer,
        add_dummy_prefix=False,
        escape_whitespaces=False,
        remove_extra_whitespaces=False,
    )


def _replace(pattern: str, content: str, kind: str = "String") -> Step:
    return {"type": "Replace", "pattern": {kind: pattern}, "content": content}
