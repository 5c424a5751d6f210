"""What Beam spends on each pipeline while no worker works. A run has up to twenty pipelines."""

from collections.abc import Callable
from typing import Any

from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.worker.statesampler import StateSampler
from apache_beam.transforms import userstate

_SAMPLING_MILLISECONDS = 5


class _Views(dict[type, Any]):
    """A copy of the options has values of its own, and so starts without views."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Views, ()


def cut_overhead() -> None:
    """For the whole process, which must run none but our pipelines."""
    view_as: Any = PipelineOptions.view_as

    def remembered_view(options: PipelineOptions, kind: type) -> Any:
        views = vars(options).setdefault("_views", _Views())
        return _remembered(views, kind, lambda: view_as(options, kind))

    # Each check of a type would build a parser for the options anew. Views share their values.
    PipelineOptions.view_as = remembered_view  # type: ignore[method-assign, assignment]

    specs_of, specs = userstate.get_dofn_specs, dict[type, Any]()
    # Each step's methods would be searched eight times for state and timers, which none has.
    userstate.get_dofn_specs = lambda dofn: _remembered(specs, type(dofn), lambda: specs_of(dofn))

    # A bundle ends only when its sampler wakes up, by default every 200 ms.
    StateSampler.__init__.__defaults__ = (_SAMPLING_MILLISECONDS,)


def _remembered(memory: dict[type, Any], key: type, make: Callable[[], Any]) -> Any:
    if key not in memory:
        memory[key] = make()
    return memory[key]
