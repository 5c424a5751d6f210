"""How surprised a model is by each of some texts."""

import math
from collections.abc import Sequence

import numpy as np
import torch

from newsmill.transforms.tools.loader.choice import Array
from newsmill.transforms.tools.trial.device import Device
from newsmill.transforms.tools.trial.model import PADDING, losses


@torch.no_grad()
def bits_of(
    model: torch.nn.Module,
    texts: Sequence[Sequence[int]],
    *,
    eos_id: int,
    seq_len: int,
    rows_at_once: int,
    device: Device,
) -> Array:
    """The bits of each text's ids, each predicted once, after an EOS and in rows of `seq_len`.

    No EOS is predicted, as it has no bytes, and a text may be a line or cut short.
    """
    rows = [
        (number, stream[start : start + seq_len + 1])
        for number, stream in enumerate(np.array([eos_id, *ids]) for ids in texts)
        for start in range(0, len(stream) - 1, seq_len)
    ]
    rows.sort(key=lambda row: -len(row[1]))
    nats, start = np.zeros(len(texts)), 0
    while start < len(rows):
        longest = len(rows[start][1]) - 1
        some = rows[start : start + rows_at_once * seq_len // longest]
        padded = np.full((len(some), longest + 1), PADDING)
        for line, (_, ids) in zip(padded, some, strict=True):
            line[: len(ids)] = ids
        batch = torch.as_tensor(padded, device=device.kind)
        found = losses(model, batch[:, :-1].clamp(min=0), batch[:, 1:], device.bf16)
        np.add.at(nats, [number for number, _ in some], found.sum(1).cpu().numpy())
        start += len(some)
    return nats / math.log(2)
