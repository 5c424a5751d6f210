"""The saved state: what fixes the stream, and how far into it training has got."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, NonNegativeInt, ValidationError

from newsmill.transforms.base import hashing
from newsmill.transforms.corpus.manifest import Removal, Shard
from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.loader.stream import ORDER_VERSION

_ARGUMENTS = (
    *("version", "split", "where", "repeat", "langs"),
    *("seed", "weights", "temperature", "eos_id"),
)


class State(BaseModel):
    """What resuming needs. `position` counts all ranks' tokens, so it suits any batch shape."""

    order: int
    version: int
    shards: str
    split: str
    langs: list[str]
    seed: int
    weights: dict[str, float] | None
    temperature: float
    # A state of 0.1 lacks them, and so resumes the mix that it began.
    strays: list[str] = []
    where: str | None = None
    repeat: dict[str, float] | None = None
    # A hash of the rows that those two chose.
    chosen: str | None = None
    eos_id: int
    position: NonNegativeInt


def fingerprint(shards: Sequence[Shard]) -> str:
    return hashing.identity(shard.ids.sha256 for shard in shards)


def parse_state(saved: Mapping[str, Any]) -> State:
    try:
        state = State.model_validate(saved)
    except ValidationError:
        raise InputError("state is not the `state` of a batch, or is damaged.") from None
    if state.order != ORDER_VERSION:
        raise InputError(
            "The state was saved by a newsmill that shuffles differently. Resume with that one."
        )
    return state


def check_same_stream(saved: State, now: State, purges: Sequence[Removal]) -> None:
    """Raise unless the state resumes this loader. `purges` are those that came after it."""
    for name in _ARGUMENTS:
        if (then := getattr(saved, name)) != getattr(now, name):
            raise InputError(
                f"The state was saved with {name}={then!r}, not {getattr(now, name)!r}. "
                "Resume with the same, or start anew without the state."
            )
    if saved.shards != now.shards and purges:
        raise InputError(
            f"The state cannot be resumed: {purges[-1].label} erased documents from version "
            f"{saved.version}, which changed their order. Start anew without the state."
        )
    if saved.shards != now.shards:
        raise InputError(
            f"The state was saved on another corpus: version {saved.version} had other shards."
        )
    if saved.chosen != now.chosen:
        raise InputError(
            "where or repeat chooses other documents than when the state was saved. "
            "Resume with the DuckDB of then, or start anew without the state."
        )
