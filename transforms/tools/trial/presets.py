"""The size of a trial: its model, its training and its held-out text."""

from dataclasses import dataclass
from enum import StrEnum


class PresetName(StrEnum):
    DEFAULT = "default"
    TINY = "tiny"


@dataclass(frozen=True)
class Preset:
    """`tokens` is the budget of a training, and `held_out_chars` what is scored of a language."""

    width: int
    layers: int
    seq_len: int
    batch_size: int
    tokens: int
    held_out_chars: int

    @property
    def learning_rate(self) -> float:
        # With Adam, the best rate falls with the width.
        return min(0.01, 0.6 / self.width)


def preset_named(name: PresetName, width: int | None, model_width: int) -> Preset:
    """`width` is the one that was asked for, if any, and `model_width` the corpus's setting."""
    if name == PresetName.TINY:
        return Preset(
            width=width or 64,
            layers=2,
            seq_len=128,
            batch_size=8,
            tokens=200_000,
            held_out_chars=30_000,
        )
    return Preset(
        width=width or model_width,
        layers=6,
        seq_len=512,
        batch_size=64,
        tokens=100_000_000,
        held_out_chars=1_000_000,
    )
