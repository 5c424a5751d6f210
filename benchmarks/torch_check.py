"""Check that PyTorch's DataLoader hands on the loader's batches and states, in order.

pip install torch
python benchmarks/torch_check.py CORPUS
"""

import sys

import torch
from torch.utils.data import DataLoader

from newsmill.transforms.loader import Loader


def main(corpus: str) -> None:
    loader = Loader(corpus, seq_len=512, batch_size=8, split="val", rank=1, world_size=2)
    for start in ("fork", "spawn"):
        batches = DataLoader(loader, batch_size=None, num_workers=2, multiprocessing_context=start)
        for (inputs, targets, state), expected in zip(batches, loader, strict=True):
            assert torch.equal(inputs, torch.from_numpy(expected.inputs))
            assert torch.equal(targets, torch.from_numpy(expected.targets))
            assert state == expected.state
        print(f"{start}: {len(batches)} batches, the same as without workers")


if __name__ == "__main__":
    main(sys.argv[1])
