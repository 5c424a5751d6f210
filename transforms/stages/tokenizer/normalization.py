"""What a tokenizer does to a text before it looks for pieces."""

from functools import cache, partial

from sentencepiece import SentencePieceNormalizer

from newsmill.transforms.settings.tokenizer import TokenizerSettings

SPACE = "▁"
# A literal ▁ would decode as a space. So `identity` spells it with code points that Unicode keeps
# for internal use, and decoding undoes that. The escape character itself comes first.
ESCAPES = [("\ufdd0", "\ufdd0\ufdd1"), (SPACE, "\ufdd0\ufdd2")]


def normalizer(settings: TokenizerSettings) -> SentencePieceNormalizer:
    return _normalizer(settings.normalization == "identity", settings.keep_line_breaks)


def denormalizer(settings: TokenizerSettings) -> SentencePieceNormalizer | None:
    if settings.normalization != "identity":
        return None
    return SentencePieceNormalizer(
        norm_map=[(escaped, plain) for plain, escaped in ESCAPES],
        add_dummy_prefix=False,
        escape_whitespaces=False,
        remove_extra_whitespaces=False,
    )


@cache
def _normalizer(identity: bool, keep_line_breaks: bool) -> SentencePieceNormalizer:
    build = partial(
        SentencePieceNormalizer,
        add_dummy_prefix=True,
        escape_whitespaces=True,
        remove_extra_whitespaces=not identity,
    )
    if identity:
        return build(norm_map=ESCAPES)
    nmt_nfkc = build(rule_name="nmt_nfkc")
    if not keep_line_breaks:
        return nmt_nfkc
    return build(norm_map=[rule for rule in nmt_nfkc.Decompile() if rule[0] != "\n"])
