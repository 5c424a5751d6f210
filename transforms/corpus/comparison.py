"""`tokenizer/RUN-comparison.json`: how the candidate tokenizers did, and which was adopted."""

from pydantic import BaseModel

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import File


class Candidate(BaseModel):
    name: str
    vocab_size: int
    model: File
    # Neither is known of a given model. Sizes that come from one training share its seconds.
    recipe: str | None = None
    train_seconds: float | None = None


class Measure(BaseModel):
    """One candidate's counts on the evaluation articles of one language."""

    candidate: str
    lang: str
    split: str
    articles: int
    chars: int
    tokens: int
    byte_tokens: int
    unknown_tokens: int
    # Only for Japanese, where recipes are compared and the word analyser is installed.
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


def read_comparison(path: str) -> Comparison:
    return Comparison.model_validate_json(storage.read_bytes(path))
