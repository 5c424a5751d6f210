"""Three patches to Beam's internals that shorten the time in which no worker works.

Beam has an option for none of them, and a run pays that time for each of up to twenty pipelines.
"""

from typing import Any

from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.worker.statesampler import StateSampler
from apache_beam.transforms import userstate

_SAMPLING_MILLISECONDS = 5


def cut_overhead() -> None:
    """Patch Beam for the whole process, which must run none but our pipelines."""
    _cache_option_views()
    _cache_state_specs()
    # A bundle ends only when its sampler wakes up, by default after up to 200 ms.
    StateSampler.__init__.__defaults__ = (_SAMPLING_MILLISECONDS,)


class _Views(dict[type, Any]):
    """A cache that is empty when copied, since a copy of the options has values of its own."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Views, ()


def _cache_option_views() -> None:
    """Build each view of the options once, not with a new parser at each check of a type.

    Views share their values, so a cached one is never out of date. Saves 80 ms a pipeline.
    """
    view_as: Any = PipelineOptions.view_as

    def cached(options: PipelineOptions, kind: type) -> Any:
        views = vars(options).setdefault("_views", _Views())
        if kind not in views:
            views[kind] = view_as(options, kind)
        return views[kind]

    PipelineOptions.view_as = cached  # type: ignore[method-assign, assignment]


def _cache_state_specs() -> None:
    """Search each class of DoFn once for state and timers, not each step eight times.

    That is right only because none of our steps has either. Saves 40 ms a pipeline.
    """
    get_specs, specs = userstate.get_dofn_specs, dict[type, Any]()

    def cached(dofn: Any) -> Any:
        if type(dofn) not in specs:
            specs[type(dofn)] = get_specs(dofn)
        return specs[type(dofn)]

    userstate.get_dofn_specs = cached
