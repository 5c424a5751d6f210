"""A small GPT, and the loop that trains it. It needs nothing else of newsmill, so copy it:

loader = Loader("corpus", seq_len=512, batch_size=64)
model = Decoder(loader.vocab_size, width=384, layers=6, seq_len=512).to("cuda")
for loss in train(model, loader, len(loader), learning_rate=1e-3, rows_at_once=4, bf16=True):
    print(loss)
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

PADDING = -100


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = max(n for n in range(1, max(1, width // 64) + 1) if width % n == 0)
        self.attention_in = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.attention_out = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )
        # A block starts by adding nothing. Its noise would drown the embedding for many steps.
        for last in (*self.attention_out.parameters(), *self.mlp[-1].parameters()):
            nn.init.zeros_(last)

    def forward(self, x: Tensor) -> Tensor:
        by_head = self.attention_in(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        # On Apple's GPU, some releases of PyTorch attend wrongly to a permuted view.
        query, key, value = by_head.contiguous()
        attended = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + self.attention_out(attended.transpose(1, 2).flatten(2))
        return torch.add(x, self.mlp(x))


class Decoder(nn.Module):
    """From ids to the logits of each next id. Input and output share one embedding."""

    def __init__(self, vocab_size: int, width: int, layers: int, seq_len: int) -> None:
        super().__init__()
        self.blocks = nn.Sequential(*(Block(width) for _ in range(layers)), nn.LayerNorm(width))
        self.positions = nn.Parameter(torch.zeros(seq_len, width))
        # Drawn last, so that a seed gives the same blocks whatever the vocabulary.
        self.embedding = nn.Parameter(torch.randn(vocab_size, width) * 0.5 / width**0.5)

    def forward(self, ids: Tensor) -> Tensor:
        x = functional.embedding(ids, self.embedding) + self.positions[: ids.shape[1]]
        return functional.linear(self.blocks(x), self.embedding)


def losses(model: nn.Module, inputs: Tensor, targets: Tensor, bf16: bool) -> Tensor:
    """The cross entropy of each target, in nats. It is 0 for padding."""
    with torch.autocast(inputs.device.type, torch.bfloat16, enabled=bf16):
        logits = model(inputs).flatten(0, 1)
    each = functional.cross_entropy(logits.float(), targets.flatten(), reduction="none")
    return each.view_as(targets)


def train(
    model: Decoder,
    batches: Iterable[Sequence[Any]],
    steps: int,
    *,
    learning_rate: float,
    rows_at_once: int,
    bf16: bool,
) -> Iterator[float]:
    """Take a step for each batch of inputs and targets, and yield its loss.

    Gradients accumulate over `rows_at_once` rows at a time, which bounds the memory.
    """
    matrices = [each for each in model.parameters() if each.ndim > 1]
    others = [each for each in model.parameters() if each.ndim == 1]
    groups = [{"params": matrices, "weight_decay": 0.1}, {"params": others, "weight_decay": 0.0}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.95), fused=True)
    # After a warm-up of ten steps, some seeds end a tenth worse than the others.
    warm_up, device = max(1, min(200, steps // 4)), model.embedding.device
    for step, batch in enumerate(batches):
        inputs, targets = (torch.as_tensor(each, device=device) for each in batch[:2])
        total = torch.zeros((), device=device)
        for some in zip(inputs.split(rows_at_once), targets.split(rows_at_once), strict=True):
            loss = losses(model, *some, bf16).sum() / targets.numel()
            loss.backward()
            total += loss.detach()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for group in optimizer.param_groups:
            group["lr"] = learning_rate * min((step + 1) / warm_up, 1 - step / steps)
        optimizer.step()
        optimizer.zero_grad()
        yield total.item()
