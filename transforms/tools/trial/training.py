"""One model: a variant and a seed, trained and scored, or taken from those that are kept."""

import inspect
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from itertools import repeat
from typing import Any

import numpy as np
import torch

from newsmill.transforms.errors import NewsmillError
from newsmill.transforms.tools.loader.choice import Array, digest
from newsmill.transforms.tools.loader.stream import ORDER_VERSION
from newsmill.transforms.tools.trial import model, scoring
from newsmill.transforms.tools.trial.batches import batches_of, mixed
from newsmill.transforms.tools.trial.device import Device
from newsmill.transforms.tools.trial.held_out import HeldOut, Probe
from newsmill.transforms.tools.trial.kept import Arrays, Kept, key_of
from newsmill.transforms.tools.trial.presets import Preset
from newsmill.transforms.tools.trial.results import CURVE_POINTS, Outcome
from newsmill.transforms.tools.trial.variants import Variant

# Takes the steps that are done, and their number.
Tick = Callable[[int, int], None]

_SECONDS_OF_TIMING = 1
# A whole batch of the default preset would take a CPU a minute.
_TIMED_TOKENS_ON_A_CPU = 1024


@dataclass(frozen=True)
class Bench:
    """What all trainings of a trial share."""

    preset: Preset
    device: Device
    probe: Probe
    sources: Sequence[HeldOut]
    kept: Kept


@dataclass(frozen=True)
class Training:
    bench: Bench
    variant: Variant
    seed: int

    @cached_property
    def key(self) -> str:
        """Equal for two trainings that must give the same model, whatever they are called."""
        bench, variant = self.bench, self.variant
        # Models of other code, or of another precision, would differ for that reason too.
        code = inspect.getsource(model), inspect.getsource(mixed), inspect.getsource(scoring)
        method = code, bench.device.kind, bench.device.bf16
        data = digest(variant.chosen), variant.encoding.sha256, ORDER_VERSION, self.seed
        return key_of(method, data, asdict(bench.preset), bench.probe.texts)

    def outcome(self, tick: Tick) -> Outcome:
        kept = self.bench.kept
        with self._fitting():
            trained = kept.get(self.key, partial(self._train, tick))
            bits = [
                kept.get(key_of(self.key, each.texts), partial(self._score, trained, each))["bits"]
                for each in self.bench.sources
            ]
        parameters, tokens, seconds = trained["cost"].tolist()
        return Outcome(int(parameters), int(tokens), seconds, trained["curve"], bits)

    def parameters(self) -> int:
        with self._fitting():
            return _size(self._new_model())

    def seconds_a_token(self) -> float:
        """The speed of a few steps, after one that warms up."""
        preset, rows = self.bench.preset, self.bench.preset.batch_size
        if self.bench.device.kind == "cpu":
            rows = min(rows, _TIMED_TOKENS_ON_A_CPU // preset.seq_len)
        ids = np.arange(rows * preset.seq_len).reshape(rows, -1) % self.variant.encoding.vocab_size
        with self._fitting():
            next(steps := self._steps(self._new_model(), repeat((ids, ids)), 10**6))
            start, done = time.monotonic(), 0
            while (seconds := time.monotonic() - start) < _SECONDS_OF_TIMING:
                next(steps)
                done += ids.size
        return seconds / done

    @contextmanager
    def _fitting(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            # Only CUDA has a class for it.
            if not any(words in str(error) for words in ("out of memory", "allocate memory")):
                raise
            raise NewsmillError(
                f"The model of {self.variant.name!r} does not fit {self.bench.device.name}. "
                "Close other programs that use it, or lower --model-width."
            ) from None

    def _train(self, tick: Tick) -> Arrays:
        batches = batches_of(self.variant, self.bench.preset, self.seed)
        decoder, curve = self._new_model(), list[Array]()
        probe = self.variant.encoding.ids(self.bench.probe.texts)
        seconds, since = 0.0, time.monotonic()
        for done, loss in enumerate(self._steps(decoder, mixed(batches.pairs), batches.steps), 1):
            seconds += time.monotonic() - since
            if not math.isfinite(loss):
                raise NewsmillError(f"The training of {self.variant.name!r} diverged.")
            if due := done * CURVE_POINTS // batches.steps - len(curve):
                curve += [self._bits(decoder, probe)] * due
            tick(done, batches.steps)
            since = time.monotonic()
        weights = {name: each.cpu().numpy() for name, each in decoder.state_dict().items()}
        cost = np.array([_size(decoder), batches.tokens, seconds])
        return weights | {"cost": cost, "curve": np.array(curve)}

    def _score(self, trained: Arrays, source: HeldOut) -> Arrays:
        decoder = self._new_model()
        decoder.load_state_dict(
            {name: torch.tensor(trained[name]) for name in decoder.state_dict()}
        )
        return {"bits": self._bits(decoder, self.variant.encoding.ids(source.texts))}

    def _new_model(self) -> model.Decoder:
        preset, vocab_size = self.bench.preset, self.variant.encoding.vocab_size
        torch.manual_seed(self.seed)
        decoder = model.Decoder(vocab_size, preset.width, preset.layers, preset.seq_len)
        return decoder.to(self.bench.device.kind)

    def _steps(
        self, decoder: model.Decoder, batches: Iterable[Sequence[Any]], steps: int
    ) -> Iterator[float]:
        return model.train(
            decoder,
            batches,
            steps,
            learning_rate=self.bench.preset.learning_rate,
            rows_at_once=self._rows_at_once(decoder),
            bf16=self.bench.device.bf16,
        )

    def _bits(self, decoder: model.Decoder, texts: Sequence[Sequence[int]]) -> Array:
        return scoring.bits_of(
            decoder,
            texts,
            eos_id=self.variant.encoding.eos_id,
            seq_len=self.bench.preset.seq_len,
            rows_at_once=self._rows_at_once(decoder),
            device=self.bench.device,
        )

    def _rows_at_once(self, decoder: model.Decoder) -> int:
        vocab_size = self.variant.encoding.vocab_size
        return self.bench.device.rows_at_once(self.bench.preset, vocab_size, _size(decoder))


def _size(decoder: model.Decoder) -> int:
    return sum(each.numel() for each in decoder.parameters())
