"""The processor that trains, and how much of a batch fits it at once."""

from dataclasses import dataclass
from typing import Self

import torch

from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.tools.trial.presets import Preset

# Weights, gradients and Adam's two moments, and a gradient on its way to being added.
_BYTES_A_PARAMETER = 20
# Of one token: its logits, their logarithms and both gradients; and what each layer keeps.
_BYTES_A_LOGIT, _BYTES_A_FEATURE = 16, 80
# The allocator and the libraries' workspaces take the rest.
_USABLE_SHARE = 0.8
# More is no faster on a CPU.
_MEMORY_OF_A_CPU = 512 << 20


@dataclass(frozen=True)
class Device:
    """`kind` is PyTorch's name for it, and `memory` the bytes that are free."""

    kind: str
    name: str
    memory: int
    bf16: bool = False

    @classmethod
    def best(cls) -> Self:
        if torch.cuda.is_available():
            _check_card()
            # An older card emulates bf16, and is slower with it.
            bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
            return cls("cuda", torch.cuda.get_device_name(), torch.cuda.mem_get_info()[0], bf16)
        if torch.backends.mps.is_available():
            return cls("mps", "Apple's GPU", torch.mps.recommended_max_memory() // 4)
        return cls("cpu", "the CPU", _MEMORY_OF_A_CPU)

    def __str__(self) -> str:
        return f"{self.name} in {'bf16' if self.bf16 else 'fp32'}"

    def rows_at_once(self, preset: Preset, vocab_size: int, parameters: int) -> int:
        spare = _USABLE_SHARE * self.memory - _BYTES_A_PARAMETER * parameters
        token = _BYTES_A_LOGIT * vocab_size + _BYTES_A_FEATURE * preset.width * preset.layers
        return max(1, min(preset.batch_size, int(spare / (token * preset.seq_len))))


def _check_card() -> None:
    """PyTorch calls a card available even if its build has no code for it."""
    try:
        torch.ones(1, device="cuda").sum().item()
    except RuntimeError as error:
        raise NewsmillError(
            f"PyTorch {torch.__version__} cannot use the GPU: {str(error).splitlines()[0]}. "
            "An older card, such as a GTX 10xx, needs PyTorch's build for CUDA 12.6. "
            "To use the CPU, set CUDA_VISIBLE_DEVICES to nothing."
        ) from None
